package sched

import (
	"github.com/gmp/gmp/internal/netpoll"
	"github.com/gmp/gmp/internal/observe/trace"
)

// A Pollable is what a descriptor is registered with: a socket.
type Pollable interface {
	// Notify records an event, and returns the waiters, if any, that the caller must ready.
	Notify(netpoll.Readiness) [2]*Task
}

// A runtime has a Poller once one of its tasks has waited for a socket. Machines
// poll it when they run dry and at each visit, and the watcher sleeps in it.
type Poller = netpoll.Poller[Pollable]

type (
	pollBatch   = netpoll.Batch[Pollable]
	socketEvent = netpoll.Event[Pollable]
)

// OpenPoller returns rt's poller. Only rt's own tasks may call it.
func (rt *Runtime) OpenPoller() (*Poller, error) {
	if pl := rt.poller.Load(); pl != nil {
		return pl, nil
	}
	pl, err := netpoll.New[Pollable]()
	if err != nil {
		return nil, err
	}
	if rt.poller.CompareAndSwap(nil, pl) {
		// The watcher may be asleep the old way, or be on its way to sleep the new
		// way with a wake-up meant for it still in the channel.
		rt.watcher.wakeChannel()
		pl.Wake()
	} else {
		pl.Close()
	}
	return rt.poller.Load(), nil
}

func (rt *Runtime) hasSockets() bool {
	pl := rt.poller.Load()
	return pl != nil && pl.Watched() > 0
}

// poll queues the tasks whose sockets are ready, unless the watcher will. m is in
// the scheduler.
func (m *machine) poll(now int64) {
	if p, rt := m.p, m.rt; rt.hasSockets() && !rt.watcher.polling.Load() {
		if p.batch == nil {
			p.batch = new(pollBatch)
		}
		m.wakeSockets(rt.poller.Load().Poll(p.batch), now)
	}
}

// pollIfDue is poll for a processor that has other work.
func (m *machine) pollIfDue(now int64) {
	if now >= m.rt.watcher.nextPoll.Load() {
		m.poll(now)
	}
}

func (m *machine) wakeSockets(events []socketEvent, now int64) {
	m.rt.watcher.nextPoll.Store(now + visitInterval + int64(len(events))*socketService)
	wakeSockets(events, func(t *Task) {
		switch {
		case t.rt != m.rt: // the side has moved since the event, or that is for both sides
			m.wokeGuest = m.wokeGuest || t.guest != nil
			readyFromOutside(t)
		case m.p.crowded(t.runIn):
			t.step(eventReady)
			t.runIn.inject(t.entry(), cause{kind: trace.Network}, false)
		default:
			m.ready(t, trace.Network)
		}
		m.owesWake, m.polled = true, true
	})
}

// crowded reports whether a socket's task should go to the back of g's global
// queue. When more sockets are ready than a lane holds, spilling would put the
// oldest behind the newest, again and again, and double the tail latency. But a
// backlog longer than the number of sockets is other work, and not to be waited for.
func (p *processor) crowded(g *Group) bool {
	backlog := int(g.global.size.Load())
	if backlog >= p.rt.poller.Load().Watched() {
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	l := p.laneOf(g)
	return l.len() >= l.capacity || backlog > 0 && l.len() >= l.capacity/2
}

// maintainEarly does on the base what would fall due while e serves a socket. A yield is
// deep enough to double a task's stack, for as long as its connection lasts.
func (m *machine) maintainEarly(e entry) {
	p, now := m.p, m.rt.now()
	soon := now + 2*socketService
	if e.task == nil { // its first request also faults in its memory
		soon += 4 * socketService
	}
	if p.pollerYield.next <= soon {
		p.pollerYield.next = now
		m.yieldThread(now)
	}
	if p.nextVisit <= soon {
		m.visit(now)
		m.stopSpinning() // which wakes a machine for what the visit queued
	}
}

func wakeSockets(events []socketEvent, ready func(*Task)) {
	for _, e := range events {
		for _, t := range e.Value.Notify(e.Ready) {
			if t != nil {
				ready(t)
			}
		}
	}
	clear(events)
}

// ReadyFromOutside wakes whoever waits for the events, for a caller that holds no processor.
func ReadyFromOutside(events []netpoll.Event[Pollable]) { wakeSockets(events, readyFromOutside) }

func readyFromOutside(t *Task) { (*Task)(nil).Ready(t) }

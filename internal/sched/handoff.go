package sched

import (
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched/engine"
)

// A hand-off takes a processor from a machine that is blocked in a task. It is
// safe at any instant, because all it does to the machine is clear p.owner and
// raise its interrupt, under p.mu: the task finds out at its next scheduling point,
// and whatever it queues before then goes to the global queue.

// A cost says whether a blocked machine counts towards MaxMachines.
type cost uint8

const (
	free        cost = iota // an ordinary Go wait, which occupies no thread
	oneThread               // refused at the limit
	unavoidable             // a thread that is locked to its task
)

// handOff makes p idle if t is running on it, and wakes a machine if there is
// work. It returns false if the machine limit forbids that.
func (rt *Runtime) handOff(p *processor, t *Task, c cost, why trace.Blockage) bool {
	now := rt.now()
	rt.mu.Lock()
	if c == oneThread {
		reserved := rt.reserveThread(now)
		if !reserved {
			rt.mu.Unlock()
			return false
		}
	}
	p.mu.Lock()
	m, taken := p.owner, p.running == t
	if taken {
		p.setOwner(nil)
		p.running = nil
		m.interrupt.Publish(raised)
		p.lane.counts.Handoffs++
		p.traceLocked(trace.Event{Kind: trace.Handoff, Task: t.ticket.ID(), Aux: m.id, Detail: why})
		rt.detached.add(m, t, c == unavoidable, now)
	}
	p.mu.Unlock()
	detached := len(rt.detached.machines) + rt.detached.stranded
	rt.mu.Unlock()
	if taken {
		rt.keepClearOfThreadLimit(detached)
		p.endTurn(now)
		rt.mu.Lock()
		rt.putIdleProc(p)
		rt.mu.Unlock()
		rt.wakeIfNeeded()
	}
	return true
}

// Block calls f, which will block. If the caller is a task, it hands off its processor
// first, and gets one back afterwards.
func Block(f func()) {
	t := Enter(OpBlock, nil)
	if t != nil {
		if rt := t.m.rt; rt.cfg.Handoff {
			t.readClock()
			rt.handOff(t.m.p, t, oneThread, trace.Announced)
		}
		defer t.Point(OpBlock)
	}
	f()
}

// reacquire returns when t, whose processor was handed off, has one again: an idle
// one if possible, and otherwise by way of the global queue.
func (t *Task) reacquire() {
	m, g := t.m, t.runIn
	rt := m.rt
	rt.mu.Lock()
	p := rt.takeIdleProc(m.p)
	if p != nil {
		admitted := rt.fair.admit(g)
		if admitted {
			rt.detached.remove(m)
		} else {
			rt.putIdleProc(p)
			p = nil
		}
	}
	rt.mu.Unlock()
	t.step(eventReady)
	if p == nil {
		g.inject(t.entry(), cause{kind: trace.Return}, false)
		t.Park(OpBlock)()
		t.Resume()
		return
	}
	t.step(eventPark)
	m.acquire(p, t)
	p.beginTurn(g, rt.now())
	p.mu.Lock()
	p.traceTick()
	m.dispatch(t, t.entry())
	p.mu.Unlock()
}

// A detachedSet is the machines whose processors were handed off and that are
// still in their tasks. It is guarded by rt.mu.
type detachedSet struct {
	machines []*machine
	stranded int // threads lost to tasks that ended locked to them

	threads   int // at least as many as occupy threads, as of countedAt
	countedAt int64
}

// A detachment is a machine's record in the detachedSet.
type detachment struct {
	place  int // 1 + its index, or 0
	task   *Task
	group  *Group
	pinned bool
	since  int64
}

func (d *detachedSet) add(m *machine, t *Task, pinned bool, now int64) {
	d.machines = append(d.machines, m)
	m.detachment = detachment{len(d.machines), t, t.group, pinned, now}
	t.group.blocked++
}

func (d *detachedSet) remove(m *machine) {
	if place := m.detachment.place; place != 0 {
		end := len(d.machines) - 1
		last := d.machines[end]
		d.machines[place-1], last.detachment.place = last, place
		d.machines[end], d.machines = nil, d.machines[:end]
		m.detachment.group.blocked--
		m.detachment = detachment{}
	}
}

// reserveThread reports whether one more machine may block in a system call,
// leaving a thread for each processor, and if so counts it. It needs rt.mu.
func (rt *Runtime) reserveThread(now int64) bool {
	d := &rt.detached
	limit := rt.cfg.MaxMachines - int(rt.procs.Load()) - d.stranded
	if len(d.machines) < limit {
		d.countedAt = 0
		return true
	}
	if d.countedAt == 0 || now-d.countedAt >= monitorTick {
		d.threads, d.countedAt = d.countThreads(), now
	}
	// The portable engine cannot tell an ordinary wait from a system call. It always allows
	// one, or with no threads to spare it could not hand off even those that need none.
	if d.threads >= limit && (engine.Fast() || d.threads > 0) {
		return false
	}
	d.threads++
	return true
}

func (d *detachedSet) countThreads() (n int) {
	if !engine.Fast() { // settle for Go's count for the whole process
		sample := []metrics.Sample{{Name: "/sched/goroutines/not-in-go:goroutines"}}
		metrics.Read(sample)
		return min(len(d.machines), int(sample[0].Value.Uint64()))
	}
	for _, m := range d.machines {
		if status := m.detachment.task.stack.Status(); m.detachment.pinned || status != engine.Waiting && status != engine.Paused {
			n++
		}
	}
	return n
}

// keepClearOfThreadLimit raises Go's fatal limit by this runtime's own, so that
// ours is met first. Programs that block little are left alone.
func (rt *Runtime) keepClearOfThreadLimit(threads int) {
	const many, most = 256, 1<<31 - 1
	if threads >= many {
		rt.raiseThreadLimit.Do(func() {
			threadLimit.Lock()
			defer threadLimit.Unlock()
			old := debug.SetMaxThreads(most) // the only way to read it
			debug.SetMaxThreads(old + min(rt.cfg.MaxMachines, most-old))
		})
	}
}

var threadLimit sync.Mutex

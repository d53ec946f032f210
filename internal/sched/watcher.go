package sched

import (
	"time"

	"github.com/gmp/gmp/internal/sched/atomics"
	"github.com/gmp/gmp/internal/sched/timers"
)

// The watcher is the one idle machine that also wakes for timers and sockets. The
// others sleep until they are given a processor.
//
// Setting a timer does not disturb it: the setter holds a processor, and fires
// the timer itself, or rouses when it gives the processor up. If it does
// neither, the monitor rouses for it.
type watcher struct {
	present  atomics.Bool  // written under rt.mu
	until    atomics.Int64 // likewise; Never if it has no deadline or is absent
	polling  atomics.Bool  // it is asleep in the poller
	nextPoll atomics.Int64 // see pollIfDue
	gift     *processor    // it has been chosen by wake; guarded by rt.mu
	kick     chan struct{}

	// These belong to the machine that is watching.
	timer *time.Timer
	batch *pollBatch
}

func (w *watcher) init() {
	w.until.Store(timers.Never)
	w.timer = time.NewTimer(timers.Never)
	w.timer.Stop()
	w.kick = make(chan struct{}, 1)
}

func (w *watcher) available() bool { return w.present.Load() && w.gift == nil }

// wait is the one way that a machine sleeps until a deadline. It returns then, on
// an interrupt, with ready sockets, or sometimes for no reason.
func (rt *Runtime) wait(deadline int64) []socketEvent {
	w := &rt.watcher
	left := time.Duration(deadline - rt.now())
	if pl := rt.poller.Load(); pl != nil {
		if w.batch == nil {
			w.batch = new(pollBatch)
		}
		w.polling.Store(true)
		defer w.polling.Store(false)
		return pl.Wait(left, w.batch)
	}
	if deadline == timers.Never {
		atomics.Receive(w.kick)
		return nil
	}
	w.timer.Reset(left)
	defer w.timer.Stop()
	select {
	case <-w.timer.C:
	case <-w.kick:
	}
	return nil
}

func (rt *Runtime) interruptWatcher() {
	if pl := rt.poller.Load(); pl != nil {
		pl.Interrupt()
	} else {
		rt.watcher.kickChannel()
	}
}

func (w *watcher) kickChannel() { atomics.TrySend(w.kick, struct{}{}) }

// startWatch makes the caller the watcher, unless there is one. It needs rt.mu.
func (rt *Runtime) startWatch() bool {
	if rt.watcher.present.Swap(true) {
		return false
	}
	rt.watcher.until.Store(rt.earliestTimer())
	return true
}

// coverWaits makes the watcher wake for the earliest timer. It returns false if
// there are timers or sockets to watch, and no watcher.
func (rt *Runtime) coverWaits() bool {
	w, when := &rt.watcher, rt.earliestTimer()
	if when >= w.until.Load() {
		return w.present.Load() || !rt.hasSockets()
	}
	rt.mu.Lock()
	present := w.present.Load()
	sooner := present && when < w.until.Load()
	if sooner {
		w.until.Store(when)
	}
	if rt.mu.Unlock(); sooner {
		rt.interruptWatcher()
	}
	return present
}

// watch is the watcher's sleep. If it wakes by itself and finds every processor
// busy, it leaves the timers and sockets to them.
func (m *machine) watch() *processor {
	rt, w := m.rt, &m.rt.watcher
	for {
		events := rt.wait(w.until.Load())
		m.events = append(m.events, events...) // the batch passes to the next watcher
		clear(events)
		now := rt.now()
		rt.mu.Lock()
		if w.gift != nil || rt.stopped || len(m.events) > 0 || now >= w.until.Load() {
			break
		}
		rt.mu.Unlock()
	}
	p, stopped := w.gift, rt.stopped
	w.gift = nil
	w.present.Store(false)
	w.until.Store(timers.Never)
	if p == nil {
		if p = rt.takeIdleProc(m.p); p != nil {
			rt.spinning.Add(1)
		} else if !stopped {
			rt.enlist(m)
		}
	}
	rt.mu.Unlock()
	if p != nil {
		return p
	}
	ReadyFromOutside(m.events)
	if m.events = m.events[:0]; stopped {
		return nil
	}
	return atomics.Receive(m.wake)
}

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
// the timer itself, or calls wakeIfNeeded when it gives the processor up. If it does
// neither, the monitor calls that for it.
type watcher struct {
	present  atomics.Bool  // written under rt.mu
	until    atomics.Int64 // likewise; Never if it has no deadline or is absent
	polling  atomics.Bool  // it is asleep in the poller
	nextPoll atomics.Int64 // see pollIfDue
	given    *processor    // by wake, which has chosen it; guarded by rt.mu
	wake     chan struct{}

	// These belong to the machine that is watching.
	timer *time.Timer
	batch *pollBatch
}

func (w *watcher) init() {
	w.until.Store(timers.Never)
	w.timer = time.NewTimer(timers.Never)
	w.timer.Stop()
	w.wake = make(chan struct{}, 1)
}

func (w *watcher) available() bool { return w.present.Load() && w.given == nil }

// wait is the one way that a machine sleeps until a deadline. It returns then, on
// wakeWatcher, with ready sockets, or sometimes for no reason.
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
		atomics.Receive(w.wake)
		return nil
	}
	atomics.ReceiveWithin(w.wake, left, w.timer)
	return nil
}

func (rt *Runtime) wakeWatcher() {
	if pl := rt.poller.Load(); pl != nil {
		pl.Wake()
	} else {
		rt.watcher.wakeChannel()
	}
}

func (w *watcher) wakeChannel() { atomics.TrySend(w.wake, struct{}{}) }

// startWatch makes the caller the watcher, unless there is one. It needs rt.mu.
func (rt *Runtime) startWatch() bool {
	if rt.watcher.present.Swap(true) {
		return false
	}
	rt.watcher.until.Store(rt.earliestTimer())
	return true
}

// watchWaits makes the watcher wake for the earliest timer. It returns false if
// there are timers or sockets to watch, and no watcher.
func (rt *Runtime) watchWaits() bool {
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
	rt.mu.Unlock()
	if sooner {
		rt.wakeWatcher()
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
		if w.given != nil || rt.stopped || len(m.events) > 0 || now >= w.until.Load() {
			break
		}
		rt.mu.Unlock()
	}
	p, stopped := w.given, rt.stopped
	w.given = nil
	w.present.Store(false)
	w.until.Store(timers.Never)
	if p == nil {
		p = rt.takeIdleProc(m.p)
		if p != nil {
			rt.spinning.Add(1)
		} else if !stopped {
			rt.putIdleMachine(m)
		}
	}
	rt.mu.Unlock()
	if p != nil {
		return p
	}
	ReadyFromOutside(m.events)
	m.events = m.events[:0]
	if stopped {
		return nil
	}
	return atomics.Receive(m.wake)
}

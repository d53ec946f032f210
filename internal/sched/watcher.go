package sched

import (
	"time"

	"github.com/gmp/gmp/internal/timers"
)

// The watcher is the one idle machine that also wakes for timers. The others
// sleep until they are given a processor. Its fields are guarded by rt.mu.
//
// Setting a timer does not disturb it: the setter holds a processor, and fires
// the timer itself, or rouses when it gives the processor up. If it does
// neither, the monitor rouses for it.
type watcher struct {
	present bool
	gift    *processor // it has been chosen by wake
	timer   *time.Timer
	kick    chan struct{}
}

func (w *watcher) init() {
	w.timer = time.NewTimer(timers.Never)
	w.timer.Stop()
	w.kick = make(chan struct{}, 1)
}

func (w *watcher) available() bool { return w.present && w.gift == nil }

// wait returns at the deadline, on interrupt, or sometimes for no reason.
func (w *watcher) wait() {
	select {
	case <-w.timer.C:
	case <-w.kick:
	}
}

func (w *watcher) interrupt() {
	select {
	case w.kick <- struct{}{}:
	default:
	}
}

// startWatch makes the caller the watcher, unless there is one. It needs rt.mu.
func (rt *Runtime) startWatch() bool {
	if rt.watcher.present {
		return false
	}
	rt.watcher.present = true
	rt.advanceWatch(rt.earliestTimer())
	return true
}

// advanceWatch brings the watcher's deadline forward. It needs rt.mu.
func (rt *Runtime) advanceWatch(when int64) {
	if when < rt.watchUntil.Load() {
		rt.watchUntil.Store(when)
		rt.watcher.timer.Reset(time.Duration(when - rt.now()))
	}
}

// coverTimers makes the watcher wake for the earliest timer. It returns false
// if that needs a watcher and there is none.
func (rt *Runtime) coverTimers() bool {
	when := rt.earliestTimer()
	if when >= rt.watchUntil.Load() {
		return true
	}
	rt.mu.Lock()
	defer rt.mu.Unlock()
	if rt.watcher.present {
		rt.advanceWatch(when)
	}
	return rt.watcher.present
}

// watch is the watcher's sleep. If it wakes by itself and finds every processor
// busy, it leaves the timers to them.
func (m *machine) watch() *processor {
	rt, w := m.rt, &m.rt.watcher
	w.wait()
	rt.mu.Lock()
	p, stopped := w.gift, rt.stopped
	w.present, w.gift = false, nil
	if rt.watchUntil.Swap(timers.Never) != timers.Never {
		w.timer.Stop()
	}
	if p == nil {
		if p = rt.takeIdleProc(m.p); p != nil {
			rt.spinning.Add(1)
		} else if !stopped {
			rt.enlist(m)
		}
	}
	rt.mu.Unlock()
	if p == nil && !stopped {
		return <-m.wake
	}
	return p
}

package gmp

import (
	"time"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/timers"
	"github.com/gmp/gmp/internal/wait"
)

// An alarm feeds a timer's channel, under that channel's lock. It is in no
// processor's timers: a receiver takes a value if one is due, and otherwise parks
// with the alarm's time as its own deadline. So a timer that nobody waits on
// costs nothing and is garbage like anything else, and Stop is a store.
type alarm[T any] struct {
	when   int64 // Never if stopped
	period int64
	active bool
	value  func(t *sched.Task, due int64) T
}

// ring takes the value that is due, if any, and returns its time.
func (a *alarm[T]) ring(t *sched.Task) (due int64, ok bool) {
	due, now := a.when, t.Now()
	if now < due {
		return 0, false
	}
	if a.period == 0 {
		a.when, a.active = timers.Never, false
	} else { // the ticks that were missed are dropped
		a.when = timers.After(now-(now-due)%a.period, a.period)
	}
	return due, true
}

// A clock is a timer's channel and its alarm.
type clock struct {
	c     Chan[time.Time]
	alarm alarm[time.Time]
}

func (k *clock) start(d, period time.Duration) Receiver[time.Time] {
	k.c.alarm = &k.alarm
	k.alarm.value = (*sched.Task).Time
	k.reset(d, period)
	return k.c.Receiver()
}

func (k *clock) reset(d, period time.Duration) (wasActive bool) {
	if k.c.alarm == nil {
		panic("gmp: Reset of a zero Timer or Ticker")
	}
	t := sched.Enter(sched.OpTimer, &k.c.object)
	when := timers.After(t.Now(), int64(max(d, 0)))
	var woken wait.Queue[time.Time]
	a := &k.alarm
	k.c.object.Lock()
	if when < a.when { // those waiting would oversleep
		k.c.receivers.ClaimAll(&woken)
	}
	wasActive = a.active
	a.when, a.period, a.active = when, int64(period), true
	k.c.object.Unlock()
	woken.ReadyAll(t)
	return wasActive
}

func (k *clock) stop() (wasActive bool) {
	sched.Enter(sched.OpTimer, &k.c.object)
	k.c.object.Lock()
	defer k.c.object.Unlock()
	wasActive, k.alarm.active, k.alarm.when = k.alarm.active, false, timers.Never
	return wasActive
}

// A Timer is a single event, as [time.Timer] is. Make one with [NewTimer] or
// [AfterFunc]. After Stop or Reset, no stale value is received.
type Timer struct {
	C Receiver[time.Time] // a nil channel, for AfterFunc

	clock    clock
	callback *sched.Callback
}

// NewTimer returns a timer that delivers the time on C after at least d.
func NewTimer(d time.Duration) *Timer {
	timer := new(Timer)
	timer.C = timer.clock.start(d, 0)
	return timer
}

// After is NewTimer(d).C.
func After(d time.Duration) Receiver[time.Time] { return new(clock).start(d, 0) }

// AfterFunc starts f after at least d, as a task in the caller's group. If the
// caller is an ordinary goroutine, or its runtime has shut down by then, f runs
// on a goroutine.
func AfterFunc(d time.Duration, f func()) *Timer {
	mustHave(f != nil, "AfterFunc")
	timer := &Timer{callback: &sched.Callback{Fn: f}}
	if t := sched.Current(); t != nil {
		timer.callback.Group = t.Group()
	}
	timer.Reset(d)
	return timer
}

// Stop keeps the timer from firing. It reports whether it did: false if the timer
// was already stopped, its value has been received, or its function has started.
func (timer *Timer) Stop() bool {
	if timer.callback == nil {
		if timer.clock.c.alarm == nil {
			panic("gmp: Stop of a zero Timer")
		}
		return timer.clock.stop()
	}
	object := &timer.clock.c.object
	sched.Enter(sched.OpTimer, object)
	object.Lock()
	defer object.Unlock()
	return timer.callback.Disarm()
}

// Reset makes the timer fire after d, and returns what Stop would have.
func (timer *Timer) Reset(d time.Duration) bool {
	if timer.callback == nil {
		return timer.clock.reset(d, 0)
	}
	object := &timer.clock.c.object
	t := sched.Enter(sched.OpTimer, object)
	when := timers.After(t.Now(), int64(max(d, 0)))
	object.Lock()
	defer object.Unlock()
	pending := timer.callback.Disarm()
	timer.callback.Arm(t, when)
	return pending
}

// A Ticker delivers the time at intervals, as [time.Ticker] does. It drops ticks
// that a slow receiver misses.
type Ticker struct {
	C Receiver[time.Time]

	clock clock
}

// NewTicker returns a ticker with period d. It panics if d is not positive.
func NewTicker(d time.Duration) *Ticker {
	ticker := new(Ticker)
	ticker.C = ticker.clock.start(d, mustBePeriod(d))
	return ticker
}

// Stop ends the ticks. It does not close C.
func (ticker *Ticker) Stop() { ticker.clock.stop() }

// Reset restarts the ticker with period d. It panics if d is not positive.
func (ticker *Ticker) Reset(d time.Duration) { ticker.clock.reset(d, mustBePeriod(d)) }

func mustBePeriod(d time.Duration) time.Duration {
	if d <= 0 {
		panic("gmp: a Ticker's period must be positive")
	}
	return d
}

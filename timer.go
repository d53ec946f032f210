package gmp

import (
	"time"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/timers"
	"github.com/gmp/gmp/internal/wait"
)

// A timerChan is the channel of a timer or a ticker, and the source of its values.
type timerChan struct {
	c     Chan[time.Time]
	alarm wait.Alarm
}

func (k *timerChan) start(d, period time.Duration) Receiver[time.Time] {
	k.c.alarm = &k.alarm
	k.reset(d, period)
	return k.c.Receiver()
}

func (k *timerChan) reset(d, period time.Duration) (wasActive bool) {
	if k.c.alarm == nil {
		panic("gmp: Reset of a zero Timer or Ticker")
	}
	t := sched.Enter(sched.OpTimer, &k.c.object)
	when := timers.After(t.Now(), int64(max(d, 0)))
	k.c.object.Lock()
	return k.alarm.ResetAndUnlock(t, &k.c.object, when, int64(period))
}

func (k *timerChan) stop() (wasActive bool) {
	sched.Enter(sched.OpTimer, &k.c.object)
	k.c.object.Lock()
	defer k.c.object.Unlock()
	return k.alarm.Stop()
}

// A Timer is a single event, as [time.Timer] is. Make one with [NewTimer] or
// [AfterFunc]. After Stop or Reset, no stale value is received.
type Timer struct {
	C Receiver[time.Time] // a nil channel, for AfterFunc

	channel  timerChan
	callback *sched.Callback
}

// NewTimer returns a timer that delivers the time on C after at least d.
func NewTimer(d time.Duration) *Timer {
	timer := new(Timer)
	timer.C = timer.channel.start(d, 0)
	return timer
}

// After is NewTimer(d).C.
func After(d time.Duration) Receiver[time.Time] { return new(timerChan).start(d, 0) }

// AfterFunc starts f after at least d, as a task in the caller's group, even if
// that has been closed. If the caller is an ordinary goroutine, or its runtime has
// shut down by then, f runs on a goroutine. Its panic always goes to the group's
// handler, if there is one.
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
		if timer.channel.c.alarm == nil {
			panic("gmp: Stop of a zero Timer")
		}
		return timer.channel.stop()
	}
	object := &timer.channel.c.object
	sched.Enter(sched.OpTimer, object)
	object.Lock()
	defer object.Unlock()
	return timer.callback.Disarm()
}

// Reset makes the timer fire after d, and returns what Stop would have.
func (timer *Timer) Reset(d time.Duration) bool {
	if timer.callback == nil {
		return timer.channel.reset(d, 0)
	}
	object := &timer.channel.c.object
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

	channel timerChan
}

// NewTicker returns a ticker with period d. It panics if d is not positive.
func NewTicker(d time.Duration) *Ticker {
	ticker := new(Ticker)
	ticker.C = ticker.channel.start(d, mustBePeriod(d))
	return ticker
}

// Stop ends the ticks. It does not close C.
func (ticker *Ticker) Stop() { ticker.channel.stop() }

// Reset restarts the ticker with period d. It panics if d is not positive.
func (ticker *Ticker) Reset(d time.Duration) { ticker.channel.reset(d, mustBePeriod(d)) }

func mustBePeriod(d time.Duration) time.Duration {
	if d <= 0 {
		panic("gmp: a Ticker's period must be positive")
	}
	return d
}

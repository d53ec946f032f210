package gmp

import (
	"time"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/timers"
	"github.com/gmp/gmp/internal/wait"
)

const resetOfZero = "gmp: Reset of a zero Timer or Ticker"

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
		panic(resetOfZero)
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

	// One of these is set. It is allocated together with the Timer.
	channel  *timerChan
	function *timerFunc
}

// A timerFunc is what AfterFunc makes.
type timerFunc struct {
	object   sched.Object
	callback sched.Callback
}

func (f *timerFunc) reset(d time.Duration) (wasPending bool) {
	t := sched.Enter(sched.OpTimer, &f.object)
	when := timers.After(t.Now(), int64(max(d, 0)))
	f.object.Lock()
	defer f.object.Unlock()
	wasPending = f.callback.Disarm()
	f.callback.Arm(t, when)
	return wasPending
}

func (f *timerFunc) stop() (wasPending bool) {
	sched.Enter(sched.OpTimer, &f.object)
	f.object.Lock()
	defer f.object.Unlock()
	return f.callback.Disarm()
}

// NewTimer returns a timer that delivers the time on C after at least d.
func NewTimer(d time.Duration) *Timer {
	both := new(struct {
		timer   Timer
		channel timerChan
	})
	both.timer = Timer{C: both.channel.start(d, 0), channel: &both.channel}
	return &both.timer
}

// After is NewTimer(d).C.
func After(d time.Duration) Receiver[time.Time] { return new(timerChan).start(d, 0) }

// AfterFunc starts f after at least d, as a task in the caller's group, even if
// that has been closed. If the caller is an ordinary goroutine, or its runtime has
// shut down by then, f runs on a goroutine. Its panic always goes to the group's
// handler, if there is one.
func AfterFunc(d time.Duration, f func()) *Timer {
	mustHave(f != nil, "AfterFunc")
	both := new(struct {
		timer    Timer
		function timerFunc
	})
	both.timer.function, both.function.callback.Fn = &both.function, f
	if t := sched.Current(); t != nil {
		both.function.callback.Group = t.Group()
	}
	both.function.reset(d)
	return &both.timer
}

// Stop keeps the timer from firing. It reports whether it did: false if the timer
// was already stopped, its value has been received, or its function has started.
func (timer *Timer) Stop() bool {
	switch {
	case timer.function != nil:
		return timer.function.stop()
	case timer.channel == nil:
		panic("gmp: Stop of a zero Timer")
	}
	return timer.channel.stop()
}

// Reset makes the timer fire after d, and returns what Stop would have.
func (timer *Timer) Reset(d time.Duration) bool {
	switch {
	case timer.function != nil:
		return timer.function.reset(d)
	case timer.channel == nil:
		panic(resetOfZero)
	}
	return timer.channel.reset(d, 0)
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

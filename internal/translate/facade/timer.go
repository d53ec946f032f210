package facade

import (
	"sync"
	"time"
	"unsafe"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/timers"
	"github.com/gmp/gmp/internal/sim/stage"
	"github.com/gmp/gmp/internal/wait"
)

// An alarm feeds a timer's channel, under that channel's lock. As with gmp's own
// timers, a receiver takes a value if one is due, and otherwise parks until one is.
//
// The way from the channel to its alarm is a token, which stays in the channel's
// buffer: a Time whose Location is the alarm. So a timer is in no table, and is
// garbage when its channel is.
type alarm struct {
	location time.Location // first, so that the two have one address
	channel  chan time.Time
	when     int64 // of the next value, or Never
	period   int64
	resume   int64 // if the next value is left over from before Stop or Reset, of the one after
	leftOver bool
}

// tokenSeconds is a hundred billion years from now.
const tokenSeconds = 0x3a9d_4c1e_7b52_f086

// bufferedTimers reports whether timers are as before Go 1.23, which an old go line asks for.
var bufferedTimers = sync.OnceValue(func() bool {
	timer := time.NewTimer(time.Hour)
	timer.Stop()
	return cap(timer.C) > 0
})

func newAlarm(d, period time.Duration) *alarm {
	a := &alarm{channel: make(chan time.Time, 1), period: int64(period)}
	a.channel <- time.Unix(tokenSeconds, 0).In(&a.location)
	a.when = timers.After(sched.Enter(sched.OpTimer, nil).Now(), int64(max(d, 0)))
	return a
}

func (r Receiver[T]) mayBeTimer() bool {
	_, times := any(r.c).(chan time.Time)
	return r.wary && times && cap(r.c) == 1
}

// alarm returns nil if the channel is not a timer's. It needs the lock.
func (r Receiver[T]) alarm() *alarm {
	if !r.mayBeTimer() || len(r.c) == 0 {
		return nil
	}
	c := channelAt[time.Time](addressOf(r.c))
	var token time.Time
	if trySend(c, &token) == wait.Broken { // it is full, so this only asks if it is closed
		return nil
	}
	token = <-c
	if c <- token; token.Unix() != tokenSeconds {
		return nil
	}
	return (*alarm)(unsafe.Pointer(token.Location()))
}

// ring stores the value that is due in a Time, if one is.
func (a *alarm) ring(t *sched.Task, into parcel) bool {
	due, now := a.when, t.Now()
	if now < due {
		return false
	}
	*(*time.Time)(into) = timeAt(t, due)
	if a.leftOver {
		a.leftOver, a.when = false, a.resume
		if a.when > now {
			return true
		}
	}
	if a.period == 0 {
		a.when = timers.Never
	} else { // the ticks that were missed are dropped
		a.when = timers.After(now-(now-a.when)%a.period, a.period)
	}
	return true
}

func (a *alarm) len(t *sched.Task) int {
	if bufferedTimers() && a.when <= t.Now() {
		return 1
	}
	return 0
}

// set is Reset, or Stop if d is negative.
func (a *alarm) set(d, period time.Duration) (wasActive bool) {
	b := bucketOf(addressOf(a.channel))
	t := sched.Enter(sched.OpTimer, &b.object)
	now, when, buffered := t.Now(), int64(timers.Never), bufferedTimers()
	if d >= 0 {
		when = timers.After(now, int64(d))
	}
	b.object.Lock()
	sooner := when < a.when
	if a.period = int64(period); buffered && a.when <= now {
		wasActive = a.leftOver && now < a.resume && a.resume != timers.Never
		a.leftOver, a.resume = true, when
	} else {
		wasActive = a.when != timers.Never
		a.leftOver, a.when = false, when
	}
	if sooner { // those waiting would oversleep
		b.wakeAll(t, addressOf(a.channel))
	} else {
		b.object.Unlock()
	}
	return wasActive
}

// Timer is time.Timer.
type Timer struct {
	C <-chan time.Time

	alarm    *alarm
	callback *gmp.Timer
}

// TimeNewTimer is time.NewTimer.
func TimeNewTimer(d time.Duration) *Timer {
	a := newAlarm(d, 0)
	return &Timer{C: a.channel, alarm: a}
}

// TimeAfter is time.After.
func TimeAfter(d time.Duration) <-chan time.Time { return newAlarm(d, 0).channel }

// TimeAfterFunc is time.AfterFunc.
func TimeAfterFunc(d time.Duration, f func()) *Timer {
	return &Timer{callback: gmp.AfterFunc(d, func() { f() })}
}

// Stop is time.Timer.Stop.
func (t *Timer) Stop() bool {
	switch {
	case t.callback != nil:
		return t.callback.Stop()
	case t.alarm == nil:
		return new(time.Timer).Stop() // to panic
	}
	return t.alarm.set(-1, 0)
}

// Reset is time.Timer.Reset.
func (t *Timer) Reset(d time.Duration) bool {
	switch {
	case t.callback != nil:
		return t.callback.Reset(d)
	case t.alarm == nil:
		return new(time.Timer).Reset(d) // to panic
	}
	return t.alarm.set(max(d, 0), 0)
}

// Ticker is time.Ticker.
type Ticker struct {
	C <-chan time.Time

	alarm *alarm
}

// TimeNewTicker is time.NewTicker.
func TimeNewTicker(d time.Duration) *Ticker {
	if d <= 0 {
		time.NewTicker(d) // to panic
	}
	a := newAlarm(d, d)
	return &Ticker{C: a.channel, alarm: a}
}

// TimeTick is time.Tick.
func TimeTick(d time.Duration) <-chan time.Time {
	if d <= 0 {
		return nil
	}
	return newAlarm(d, d).channel
}

// Stop is time.Ticker.Stop.
func (t *Ticker) Stop() {
	if t.alarm != nil {
		t.alarm.set(-1, 0)
	}
}

// Reset is time.Ticker.Reset.
func (t *Ticker) Reset(d time.Duration) {
	if d <= 0 || t.alarm == nil {
		new(time.Ticker).Reset(d) // to panic
	}
	t.alarm.set(d, d)
}

// TimeSleep is time.Sleep.
func TimeSleep(d time.Duration) { gmp.Sleep(d) }

// TimeNow is time.Now.
func TimeNow() time.Time {
	if staged && currentScene() != nil {
		t := sched.Enter(sched.OpNow, nil)
		return timeAt(t, t.Now())
	}
	return time.Now()
}

// timeAt converts a reading of t's clock. Programs expect local time.
func timeAt(t *sched.Task, reading int64) time.Time {
	if stage.Of(t) != nil {
		return stageState.scene.origin.Add(time.Duration(reading)).Local()
	}
	return t.Time(reading)
}

// TimeSince is time.Since.
func TimeSince(t time.Time) time.Duration { return TimeNow().Sub(t) }

// TimeUntil is time.Until.
func TimeUntil(t time.Time) time.Duration { return t.Sub(TimeNow()) }

package facade

import (
	"sync"
	"time"
	"unsafe"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/race"
	"github.com/gmp/gmp/internal/sched/timers"
	"github.com/gmp/gmp/internal/sim/stage"
	"github.com/gmp/gmp/internal/wait"
)

// A timerChan is a timer's native channel and the alarm that feeds it.
//
// The way from the channel to the rest is a token, which stays in the channel's buffer: a
// Time whose Location is the timerChan. So a timer is in no table, and is garbage when its
// channel is.
type timerChan struct {
	location time.Location // first, so that the two have one address
	channel  chan time.Time
	alarm    wait.Alarm
	full     bool // it holds a value, which was due at dueAt; only buffered timers keep one
	dueAt    int64
}

// tokenSeconds is a hundred billion years from now.
const tokenSeconds = 0x3a9d_4c1e_7b52_f086

// bufferedTimers reports whether timers are as before Go 1.23, which an old go line asks for.
var bufferedTimers = sync.OnceValue(func() bool {
	timer := time.NewTimer(time.Hour)
	timer.Stop()
	return cap(timer.C) > 0
})

func newTimerChan(d, period time.Duration) *timerChan {
	k := &timerChan{channel: Made(make(chan time.Time, 1))}
	if token := time.Unix(tokenSeconds, 0).In(&k.location); direct {
		push((*record)(addressOf(k.channel)), &token)
	} else {
		k.channel <- token
	}
	race.Release(k)
	k.alarm.Start(timers.After(sched.Enter(sched.OpTimer, nil).Now(), int64(max(d, 0))), int64(period))
	return k
}

func (r Receiver[T]) mayBeTimer() bool {
	_, times := any(r.c).(chan time.Time)
	return r.mayBeSpecial && times && cap(r.c) == 1
}

// timer returns nil if the channel is not a timer's. It needs the lock, unless canLook.
func (r Receiver[T]) timer() *timerChan {
	if !r.mayBeTimer() || len(r.c) == 0 {
		return nil
	}
	token := peek(channelAt[time.Time](addressOf(r.c)))
	if token.Unix() != tokenSeconds {
		return nil
	}
	return (*timerChan)(unsafe.Pointer(token.Location()))
}

// peek returns the one value that fills c, or the zero Time.
func peek(c chan time.Time) (v time.Time) {
	if direct {
		return *slotOf[time.Time]((*record)(addressOf(c)), 0)
	}
	if trySend(c, &v) != wait.Broken { // it is full, so this only asks if it is closed
		v = <-c
		c <- v
	}
	return v
}

// fill moves the value that is due, if any, from the alarm to the buffer, or drops it.
func (k *timerChan) fill(now int64) {
	due, ok := k.alarm.Take(now)
	if ok && !k.full {
		k.full, k.dueAt = true, due
	}
}

// receive stores the value that is due in a Time, if one is.
func (k *timerChan) receive(t *sched.Task, into valuePtr) bool {
	k.fill(t.Now())
	if !k.full {
		return false
	}
	race.Acquire(k)
	k.full, *(*time.Time)(into) = false, timeAt(t, k.dueAt)
	return true
}

func (k *timerChan) len(t *sched.Task) int {
	if bufferedTimers() {
		k.fill(t.Now())
	}
	if k.full {
		return 1
	}
	return 0
}

// set is Reset, or Stop if d is negative.
func (k *timerChan) set(d, period time.Duration) (wasActive bool) {
	lock := objectOf(addressOf(k.channel))
	t := sched.Enter(sched.OpTimer, lock)
	if staged {
		checkBubble(stateOf(addressOf(k.channel)).bubble, "use of synctest timer")
	}
	now, buffered := t.Now(), bufferedTimers()
	lock.Lock()
	if buffered {
		k.fill(now)
	}
	if d < 0 {
		defer lock.Unlock()
		return k.alarm.Stop()
	}
	race.Release(k)
	return k.alarm.ResetAndUnlock(t, lock, timers.After(now, int64(d)), int64(period))
}

// Timer is time.Timer.
type Timer struct {
	C <-chan time.Time

	source   *timerChan
	callback *gmp.Timer
	bubble   *stage.Bubble // that made callback
}

// TimeNewTimer is time.NewTimer.
func TimeNewTimer(d time.Duration) *Timer {
	a := newTimerChan(d, 0)
	return &Timer{C: a.channel, source: a}
}

// TimeAfter is time.After.
func TimeAfter(d time.Duration) <-chan time.Time { return newTimerChan(d, 0).channel }

// TimeAfterFunc is time.AfterFunc.
func TimeAfterFunc(d time.Duration, f func()) *Timer {
	if staged {
		return afterFuncOnStage(d, f)
	}
	return &Timer{callback: gmp.AfterFunc(d, func() { f() })}
}

func afterFuncOnStage(d time.Duration, f func()) *Timer {
	var program *stage.Program
	if Worker.OnStage() {
		program = stageState.stage.Current().Program
	}
	timer := new(Timer)
	race.Release(timer)
	timer.bubble, timer.callback = currentBubble(), gmp.AfterFunc(d, func() {
		if race.Acquire(timer); program == nil || stageState.stage.Join(program) {
			f()
		}
	})
	return timer
}

// Stop is time.Timer.Stop.
func (t *Timer) Stop() bool {
	switch {
	case t.callback != nil:
		checkBubble(t.bubble, "stop of synctest timer")
		return t.callback.Stop()
	case t.source == nil:
		return new(time.Timer).Stop() // to panic
	}
	return t.source.set(-1, 0)
}

// Reset is time.Timer.Reset.
func (t *Timer) Reset(d time.Duration) bool {
	switch {
	case t.callback != nil:
		checkBubble(t.bubble, "reset of synctest timer")
		race.Release(t)
		return t.callback.Reset(d)
	case t.source == nil:
		return new(time.Timer).Reset(d) // to panic
	}
	return t.source.set(max(d, 0), 0)
}

// Ticker is time.Ticker.
type Ticker struct {
	C <-chan time.Time

	source *timerChan
}

// TimeNewTicker is time.NewTicker.
func TimeNewTicker(d time.Duration) *Ticker {
	if d <= 0 {
		time.NewTicker(d) // to panic
	}
	a := newTimerChan(d, d)
	return &Ticker{C: a.channel, source: a}
}

// TimeTick is time.Tick.
func TimeTick(d time.Duration) <-chan time.Time {
	if d <= 0 {
		return nil
	}
	return newTimerChan(d, d).channel
}

// Stop is time.Ticker.Stop.
func (t *Ticker) Stop() {
	if t.source != nil {
		t.source.set(-1, 0)
	}
}

// Reset is time.Ticker.Reset.
func (t *Ticker) Reset(d time.Duration) {
	if d <= 0 || t.source == nil {
		new(time.Ticker).Reset(d) // to panic
	}
	t.source.set(d, d)
}

// TimeSleep is time.Sleep.
func TimeSleep(d time.Duration) { gmp.Sleep(d) }

// TimeNow is time.Now.
func TimeNow() time.Time {
	if !staged {
		return time.Now()
	}
	if stage.Current() != nil {
		sched.Enter(sched.OpNow, nil)
	}
	return clockTime()
}

// clockTime is TimeNow with no scheduling point, for a process that is staged.
func clockTime() time.Time {
	if t := sched.Current(); stage.Of(t) != nil {
		return timeAt(t, t.Now())
	} else if Worker != nil {
		return stageState.stage.Time(stageState.stage.Now())
	}
	return time.Now()
}

// timeAt converts a reading of t's clock. Programs expect local time.
func timeAt(t *sched.Task, reading int64) time.Time {
	at := t.Time(reading)
	if at.Location() != time.Local && currentStage() != nil { // Local would drop a monotonic reading
		return at.Local()
	}
	return at
}

// TimeSince is time.Since.
func TimeSince(t time.Time) time.Duration { return TimeNow().Sub(t) }

// TimeUntil is time.Until.
func TimeUntil(t time.Time) time.Duration { return t.Sub(TimeNow()) }

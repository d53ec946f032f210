package gmp

import (
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/atomics"
	"github.com/gmp/gmp/internal/sched/race"
	"github.com/gmp/gmp/internal/wait"
)

// A WaitGroup is a [sync.WaitGroup] whose Wait parks the task and not its machine.
type WaitGroup struct {
	state   atomics.Int64 // twice the counter, plus awaited
	object  sched.Object
	waiters wait.Queue[struct{}]
}

const awaited = 1

// Add adds delta to the counter. It panics if that makes it negative.
func (wg *WaitGroup) Add(delta int) {
	t := sched.Enter(sched.OpWaitGroupAdd, &wg.object)
	if race.Enabled && delta > 0 { // or what starts next would seem to follow every Done so far
		race.Hide()
		defer race.Show()
	}
	if state := wg.state.Add(2 * int64(delta)); state == awaited {
		wg.release(t)
	} else if state < 0 {
		panic("gmp: negative WaitGroup counter")
	}
}

// Done is Add(-1).
func (wg *WaitGroup) Done() { wg.Add(-1) }

// Go calls f in a child task, counted in wg. If f panics and no panic handler is
// set, Wait does not return, so the program cannot end as if all were well.
func (wg *WaitGroup) Go(f func()) {
	mustHave(f != nil, "WaitGroup.Go")
	wg.Add(1)
	Go(func() {
		returned := false
		defer func() {
			if !returned && !panicsAreHandled() {
				if v := recover(); v != nil {
					panic(v)
				}
			}
			wg.Done()
		}()
		f()
		returned = true
	})
}

func panicsAreHandled() bool {
	t := sched.Current()
	return t != nil && t.Group().OnPanic != nil
}

func (wg *WaitGroup) release(t *sched.Task) {
	var woken wait.Queue[struct{}]
	wg.object.Lock()
	if wg.state.CompareAndSwap(awaited, 0) { // or we are late, and these wait for a new count
		wg.waiters.ClaimAll(&woken)
	}
	wg.object.Unlock()
	woken.ReadyAll(t)
}

// Wait returns once the counter is zero.
func (wg *WaitGroup) Wait() {
	t := sched.Enter(sched.OpWaitGroupWait, &wg.object)
	wg.object.Lock()
	for {
		state := wg.state.Load()
		if state <= awaited {
			wg.object.Unlock()
			t.Waited()
			return
		}
		if wg.state.CompareAndSwap(state, state|awaited) {
			break
		}
	}
	t = t.OrGuest()
	wg.waiters.Push(wait.Sole[struct{}](t))
	wg.object.Unlock()
	t.Park(sched.OpWaitGroupWait)()
	t.Resume()
	t.Release()
}

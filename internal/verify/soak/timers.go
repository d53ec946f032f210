package soak

import (
	"time"

	"github.com/gmp/gmp"
)

func (a *agent) timers() {
	a.together(a.size(16), func(a *agent) {
		id := a.rand.Uint64()
		a.ledger[timers].in.add(id)
		pick(a.rand, a.sleep, a.stopOrFire, a.resetTimer, a.tick)(func() { a.ledger[timers].out.add(id) })
	})
}

func (a *agent) notBefore(what string, start time.Time, d time.Duration) {
	if took := time.Since(start); took < d {
		a.failf("%s of %v took %v", what, d, took)
	}
}

func (a *agent) sleep(ended func()) {
	start, d := time.Now(), a.moment()
	gmp.Sleep(d)
	a.notBefore("a sleep", start, d)
	ended()
}

// stopOrFire races Stop against the timer. Exactly one must win.
func (a *agent) stopOrFire(ended func()) {
	fired := gmp.NewChan[struct{}](0)
	timer := gmp.AfterFunc(a.moment(), func() {
		ended()
		fired.Close()
	})
	gmp.Sleep(a.moment())
	if timer.Stop() {
		ended()
	} else {
		fired.Recv()
	}
}

// resetTimer checks that a Reset leaves no stale value.
func (a *agent) resetTimer(ended func()) {
	timer := gmp.NewTimer(a.moment())
	gmp.Select(timer.C.RecvCase(nil, nil), gmp.After(a.moment()).RecvCase(nil, nil))
	start, d := time.Now(), a.moment()
	timer.Reset(d)
	timer.C.Recv()
	a.notBefore("a timer", start, d)
	ended()
}

func (a *agent) tick(ended func()) {
	start, d := time.Now(), 10*time.Microsecond+a.moment()
	ticker := gmp.NewTicker(d)
	ticker.C.Recv()
	ticker.C.Recv()
	ticker.Stop()
	a.notBefore("two ticks", start, 2*d)
	if _, _, ready := ticker.C.TryRecv(); ready {
		a.failf("a stopped ticker ticked")
	}
	ended()
}

package soak

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"runtime"
	"runtime/pprof"
	gotrace "runtime/trace"
	"sync"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/observe/trace"
)

// disturb meddles with the runtime from an ordinary goroutine, for the given time.
// What it leaves running is in outsiders.
func (a *agent) disturb(length time.Duration, outsiders *sync.WaitGroup) {
	end := time.Now().Add(length)
	if a.oneIn(8) && a.check(pprof.StartCPUProfile(io.Discard)) {
		outsiders.Go(func() {
			time.Sleep(length / 2) // stopping is slow, and can overlap the rest
			pprof.StopCPUProfile()
		})
	}
	resizes := a.oneIn(2) // the other rounds keep the processors that they are named for
	// A fork, because how many numbers this draws depends on the clock.
	for a := a.fork(); time.Now().Before(end) && !a.over.Load(); time.Sleep(4 * a.moment()) {
		switch n := a.rand.IntN(100); {
		case n < 30 && resizes:
			a.check(a.rt.SetProcs(pick(a.rand, a.procs, 1+a.rand.IntN(2*a.procs))))
		case n < 50 && len(a.groups) > 1:
			a.check(pick(a.rand, a.groups[1:]...).SetConfig(randomShare(a.rand)))
		case n < 90:
			a.submit(pick(a.rand, a.groups...).Go, gmp.Yield)
		default:
			pick(a.rand, runtime.GC, runtime.GC, a.call, a.readStats, a.readStacks, a.trace, a.trace, a.traceGo)()
		}
	}
}

func randomShare(r *rand.Rand) gmp.GroupConfig {
	return gmp.GroupConfig{
		Weight:   pick(r, 0, 20, 500),
		MaxCPU:   pick(r, 0, 0, 0, 0.5, 1.5),
		MaxProcs: pick(r, 0, 0, 1, 2),
		Preempt:  r.IntN(4) == 0,
	}
}

func (a *agent) call() {
	f := a.counted(gmp.Yield)
	a.check(a.rt.Run(context.Background(), func() error { f(); return nil }))
}

func (a *agent) readStats() {
	a.rt.Stats()
	for _, g := range a.rt.Groups() {
		g.Stats()
	}
}

func (a *agent) readStacks() {
	a.check(a.rt.Dump(io.Discard))
	a.check(pprof.Lookup("goroutine").WriteTo(io.Discard, 0))
}

// trace records for a moment, and checks that the result can be read.
func (a *agent) trace() {
	var recorded bytes.Buffer
	stop, err := a.rt.StartTrace(&recorded)
	if !a.check(err) {
		return
	}
	time.Sleep(8 * a.moment())
	a.check(stop())
	_, err = trace.Read(&recorded)
	a.check(err)
}

func (a *agent) traceGo() {
	if a.check(gotrace.Start(io.Discard)) {
		time.Sleep(8 * a.moment())
		gotrace.Stop()
	}
}

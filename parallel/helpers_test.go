package parallel_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gmp/gmp"
)

const hangTimeout = 30 * time.Second

func inTask(t *testing.T, procs int, f func()) {
	t.Helper()
	rt, err := gmp.New(gmp.Config{Procs: procs, StallAfter: -1})
	if err != nil {
		t.Fatal(err)
	}
	rt.Run(context.Background(), func() error { f(); return nil })
	ctx, cancel := context.WithTimeout(context.Background(), hangTimeout)
	defer cancel()
	if err := rt.Shutdown(ctx); err != nil {
		t.Error(err)
	}
}

// everywhere runs a test in an ordinary goroutine, and as a task with few and many processors.
func everywhere(t *testing.T, test func(*testing.T)) {
	t.Run("goroutine", test)
	for _, procs := range []int{1, 2, 7} {
		t.Run(fmt.Sprint(procs, " processors"), func(t *testing.T) { inTask(t, procs, func() { test(t) }) })
	}
}

// A meeting is of calls that can end only if they are all in progress at once.
type meeting struct {
	t       *testing.T
	size    int32
	arrived atomic.Int32
}

// attend makes no call to gmp.
func (m *meeting) attend() {
	m.arrived.Add(1)
	for deadline := time.Now().Add(hangTimeout); m.arrived.Load() < m.size; runtime.Gosched() {
		if time.Now().After(deadline) {
			m.t.Errorf("%d of %d calls came to the meeting", m.arrived.Swap(m.size), m.size)
		}
	}
}

// A gauge counts the calls in progress.
type gauge struct{ now, peak atomic.Int32 }

func (g *gauge) enter() (leave func()) {
	n := g.now.Add(1)
	for peak := g.peak.Load(); n > peak && !g.peak.CompareAndSwap(peak, n); {
		peak = g.peak.Load()
	}
	return func() { g.now.Add(-1) }
}

var errExploded = errors.New("exploded")

func explode() { panic(errExploded) }

func wantExplosion(t *testing.T, f func()) {
	t.Helper()
	defer func() {
		t.Helper()
		v := recover()
		if p, ok := v.(*gmp.PanicError); !ok || p.Value != errExploded || !strings.Contains(string(p.Stack), "explode(") {
			t.Errorf("got %v, want a *PanicError from explode", v)
		}
	}()
	f()
}

func wantGoexit(t *testing.T, f func()) {
	t.Helper()
	returned := make(chan bool)
	go func() {
		ok := false
		defer func() { returned <- ok }()
		f()
		ok = true
	}()
	if <-returned {
		t.Error("the Goexit did not reach the caller")
	}
}

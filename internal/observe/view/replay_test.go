package view

import (
	"bytes"
	"context"
	"io"
	"runtime"
	"testing"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmpnet"
	"github.com/gmp/gmp/internal/observe/trace"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// hubbub does some of everything that the scheduler records.
func hubbub(rt *gmp.Runtime, procs int) {
	var wg gmp.WaitGroup
	var mu gmp.Mutex
	ch := gmp.NewChan[int](0)
	for i := range 12 {
		wg.Go(func() {
			for range 20 {
				ch.Send(i)
			}
		})
		wg.Go(func() {
			for range 20 {
				ch.Recv()
				mu.Lock()
				gmp.Yield()
				mu.Unlock()
			}
		})
		wg.Go(func() { gmp.Join(func() { gmp.Sleep(50 * time.Microsecond) }, gmp.Checkpoint) })
		wg.Go(func() { gmp.Join(gmp.Checkpoint, gmp.Checkpoint) })
		wg.Go(func() { gmp.Block(func() { time.Sleep(100 * time.Microsecond) }) })
	}
	wg.Go(func() { time.Sleep(3 * time.Millisecond) })
	wg.Go(func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		gmp.Sleep(100 * time.Microsecond)
		gmp.Yield()
	})
	wg.Go(func() {
		for gmp.RunningTime() < 5*time.Millisecond {
		}
	})
	listener := must(gmpnet.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	wg.Go(func() { must(listener.Accept()).Close() })
	wg.Go(func() {
		conn := must(gmpnet.Dial("tcp", listener.Addr().String()))
		defer conn.Close()
		must(io.ReadAll(conn))
	})
	rt.SetProcs(procs)
	wg.Wait()
}

// traceHubbub runs one in each of three groups, calls meanwhile, and shuts rt down.
func traceHubbub(t *testing.T, rt *gmp.Runtime, meanwhile func()) {
	var jobs gmp.WaitGroup
	for i, config := range []gmp.GroupConfig{{Weight: 300}, {MaxProcs: 1}, {MaxCPU: 0.3}} {
		g := must(rt.NewGroup(config))
		jobs.Add(1)
		check(t, g.Go(func() {
			defer jobs.Done()
			hubbub(rt, 1+i)
			hubbub(rt, 4-i)
		}))
	}
	meanwhile()
	jobs.Wait()
	check(t, rt.Shutdown(context.Background()))
}

func eachPolicy(t *testing.T, test func(*testing.T, *gmp.Runtime)) {
	if runtime.GOOS != "linux" {
		t.Skip("ordering events across processors needs a clock that ticks every nanosecond")
	}
	for _, policy := range gmp.Policies() {
		t.Run(policy.String(), func(t *testing.T) {
			test(t, must(gmp.New(gmp.Config{Procs: 3, Policy: policy, QueueSize: 8, StallAfter: -1})))
		})
	}
}

func TestRealTraceIsConsistentAndAgreesWithStats(t *testing.T) {
	eachPolicy(t, func(t *testing.T, rt *gmp.Runtime) {
		var out bytes.Buffer
		stop := must(rt.StartTrace(&out))
		traceHubbub(t, rt, func() {})
		check(t, stop())
		f := must(trace.Read(&out))
		check(t, auditTrace(f))

		y, stats := replayToRest(t, f).tally, rt.Stats()
		for name, n := range map[string][2]int64{
			"spawns":     {y.counts[trace.Spawn], int64(stats.Spawned)},
			"ends":       {y.counts[trace.End], int64(stats.Completed)},
			"switches":   {y.counts[trace.Run], int64(stats.Switches)},
			"steals":     {y.counts[trace.Steal], int64(stats.Steals)},
			"stolen":     {y.stolen, int64(stats.Stolen)},
			"spills":     {y.counts[trace.Spill], int64(stats.Spills)},
			"hand-offs":  {y.counts[trace.Handoff], int64(stats.Handoffs)},
			"migrations": {y.migrations, int64(stats.Migrations)},
			"resizes":    {y.counts[trace.Resize], 6},
		} {
			if n[0] != n[1] {
				t.Errorf("the trace has %d %s, want %d", n[0], name, n[1])
			}
		}
	})
}

// The holder of the lock is queued behind many of its group, on whichever processor, when
// a heavier group comes to wait for it.
func TestTraceFollowsATaskThatIsTakenOutOfTurn(t *testing.T) {
	eachPolicy(t, func(t *testing.T, rt *gmp.Runtime) {
		var out bytes.Buffer
		stop := must(rt.StartTrace(&out))
		var mu gmp.Mutex
		var jobs gmp.WaitGroup
		for _, weight := range []int{1, 1000} {
			g := must(rt.NewGroup(gmp.GroupConfig{Weight: weight}))
			for i := range 12 {
				jobs.Add(1)
				check(t, g.Go(func() {
					defer jobs.Done()
					for range 20 {
						if i < 4 {
							mu.Lock()
						}
						for until := gmp.RunningTime() + 20*time.Microsecond; gmp.RunningTime() < until; {
							gmp.Yield()
						}
						if i < 4 {
							mu.Unlock()
						}
					}
				}))
			}
		}
		jobs.Wait()
		check(t, rt.Shutdown(context.Background()))
		check(t, stop())
		f := must(trace.Read(&out))
		check(t, auditTrace(f))
		replayToRest(t, f)
	})
}

func TestTraceBegunMidwayComesToRest(t *testing.T) {
	eachPolicy(t, func(t *testing.T, rt *gmp.Runtime) {
		var out bytes.Buffer
		var stop func() error
		traceHubbub(t, rt, func() {
			check(t, must(rt.StartTrace(io.Discard))())
			stop = must(rt.StartTrace(&out))
		})
		check(t, stop())
		replayToRest(t, must(trace.Read(&out)))
	})
}

// replayToRest checks the state at every step, and that nothing is left at the end.
func replayToRest(t *testing.T, f *trace.File) *replay {
	r := newReplay(f)
	r.play(View{Trace: f}, inspector{t: t, r: r})
	for _, left := range r.tasks {
		t.Errorf("%v is left %s", left, stateNames[left.state])
	}
	for _, p := range r.procs {
		if p.state != absent {
			t.Errorf("%v is left %s", p, stateNames[p.state])
		}
	}
	if len(r.runnable) > 0 || len(r.machines) > 0 {
		t.Errorf("%d queued tasks and %d machines are left", len(r.runnable), len(r.machines))
	}
	return r
}

// An inspector checks that tasks, machines and processors agree about each other.
type inspector struct {
	indifferent
	t *testing.T
	r *replay
}

func (i inspector) stepped(step) {
	for _, p := range i.r.procs {
		if t := p.task; t != nil && (t.state != running || t.proc != p) {
			i.t.Fatalf("%v runs %v, which is %s on %v", p, t, stateNames[t.state], t.proc)
		}
		if m := p.machine; m != nil && m.proc != p {
			i.t.Fatalf("%v is held by %v, which holds %v", p, m, m.proc)
		}
	}
	for _, t := range i.r.tasks {
		if t.state == running && t.proc.task != t || t.state.runnable() && i.r.runnable[t.slot] != t {
			i.t.Fatalf("%v is %s on %v, which does not have it", t, stateNames[t.state], t.proc)
		}
	}
}

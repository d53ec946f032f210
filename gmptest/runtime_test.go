package gmptest_test

import (
	"context"
	"io"
	"sync"
	"testing"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmptest"
)

func TestFunctionStandsForAnOrdinaryGoroutine(t *testing.T) {
	process := gmp.Default()
	always(t, func(t *gmptest.T) {
		equal(t, "CurrentGroup", gmp.CurrentGroup(), nil)
		var first, late *gmp.Group
		gmp.Go(func() { first = gmp.CurrentGroup(); gmp.Sleep(time.Hour) })
		settle()
		rt := gmp.Default()
		if rt == process {
			t.Fatal("Default is the process's own")
		}
		check(t, rt.Shutdown(t.Context()))
		equal(t, "Completed", rt.Stats().Completed, 1)
		together(func() { late = gmp.CurrentGroup() })
		equal(t, "the children's groups", [2]*gmp.Group{first, late}, [2]*gmp.Group{rt.Root(), nil})
	})
}

func TestDefaultCountsNothingOfEarlierSchedules(t *testing.T) {
	always(t, func(t *gmptest.T) {
		if together(func() {}); t.Rand().IntN(2) == 0 {
			equal(t, "Spawned", gmp.Default().Stats().Spawned, 1)
		}
	})
}

func TestShutdownDrainsAndRefusesOnlyOutsiders(t *testing.T) {
	always(t, func(t *gmptest.T) {
		rt, other := newRuntime(t, gmp.Config{}), newRuntime(t, gmp.Config{})
		g, ran := subgroup(t, rt.Root(), gmp.GroupConfig{MaxActive: 1}), 0
		check(t, g.Go(func() {
			gmp.Select(gmp.DoneCase(rt.Context()))
			check(t, g.Go(func() { ran++ }))
			check(t, rt.Go(func() { ran++ }))
			check(t, other.Run(t.Context(), func() error {
				wantError(t, g.Go(func() {}), gmp.ErrClosed)
				wantError(t, rt.Go(func() {}), gmp.ErrClosed)
				return nil
			}))
			if rt.Shutdown(t.Context()) == nil {
				t.Error("Shutdown waited for its own caller")
			}
		}))
		check(t, rt.Shutdown(t.Context()))
		equal(t, "the number that ran", ran, 2)
	})
}

func TestShutdownTimesOutInVirtualTime(t *testing.T) {
	always(t, func(t *gmptest.T) {
		rt := newRuntime(t, gmp.Config{})
		check(t, rt.Go(func() { gmp.Sleep(time.Hour) }))
		ctx, cancel := t.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		wantError(t, rt.Shutdown(ctx), context.DeadlineExceeded)
		check(t, rt.Shutdown(t.Context()))
		check(t, rt.Shutdown(ctx))
	})
}

func TestTimerOutlivesItsRuntimeAndKeepsItsHandler(t *testing.T) {
	always(t, func(t *gmptest.T) {
		handled := gmp.NewChan[*gmp.Group](1)
		rt := newRuntime(t, gmp.Config{PanicHandler: func(*gmp.PanicError) { handled.Send(gmp.CurrentGroup()) }})
		var timer *gmp.Timer
		check(t, rt.Go(func() { timer = gmp.AfterFunc(time.Hour, func() { panic("late") }) }))
		check(t, rt.Shutdown(t.Context()))
		equal(t, "Reset", timer.Reset(time.Minute), true)
		g, _ := handled.Recv()
		equal(t, "its group", g, nil)
	})
}

func TestSetProcsAndStartTraceAreAccepted(t *testing.T) {
	t.Parallel()
	gmptest.Explore(t, func(t *gmptest.T) {
		rt := newRuntime(t, gmp.Config{})
		stop, err := rt.StartTrace(io.Discard)
		check(t, err)
		check(t, rt.SetProcs(7))
		check(t, rt.Run(t.Context(), nothing))
		s := rt.Stats()
		equal(t, "processors and machines", [2]int{s.Procs, s.Machines}, [2]int{7, 0})
		check(t, rt.Shutdown(t.Context()))
		check(t, stop())
	}, gmptest.Schedules(5), unwatched)
}

func TestRuntimeEndsWithItsSchedule(t *testing.T) {
	t.Parallel()
	var rt *gmp.Runtime
	var g *gmp.Group
	gmptest.Explore(t, func(t *gmptest.T) {
		rt = newRuntime(t, gmp.Config{})
		g = subgroup(t, rt.Root(), gmp.GroupConfig{MaxActive: 1})
		occupy(t, g)
		occupy(t, g)
		gmp.Go(func() { rt.Root().Wait(context.Background()) })
	}, gmptest.AllowLeaks(), gmptest.Schedules(50))
	wantError(t, context.Cause(rt.Context()), gmp.ErrClosed)
	wantError(t, rt.Go(func() {}), gmp.ErrClosed)
	wantError(t, g.Run(t.Context(), nothing), gmp.ErrClosed)
	check(t, rt.Shutdown(t.Context()))
}

func TestRuntimeOfAnEarlierScheduleIsUncontrolled(t *testing.T) {
	t.Parallel()
	lazy := sync.OnceValue(func() *gmp.Runtime { return newRuntime(t, gmp.Config{}) })
	explore(t, func(t *gmptest.T) { check(t, lazy().Go(func() {})) }).
		want("uncontrolled", "in schedule 2", "task 1 used a runtime, or a group, that another schedule made")
}

func TestGoroutineThatUsesARunsGroupIsUncontrolled(t *testing.T) {
	t.Parallel()
	explore(t, func(t *gmptest.T) {
		g, answer := newGroup(t, gmp.GroupConfig{}), make(chan error)
		go func() { answer <- g.Run(context.Background(), nothing) }()
		<-answer
	}, unwatched).want("uncontrolled", "used by a goroutine, or a task, that is not part of the run")
}

func TestOutsideGroup(t *testing.T) {
	rt := newRuntime(t, gmp.Config{})
	t.Cleanup(func() { check(t, rt.Shutdown(context.Background())) })

	t.Run("takes jobs that nobody waits for, on its own clock", func(t *testing.T) {
		g := subgroup(t, rt.Root(), gmp.GroupConfig{MaxActive: 1, MaxQueueDelay: time.Hour})
		defer occupy(t, g)()
		gmptest.Explore(t, func(t *gmptest.T) {
			check(t, g.Go(func() {}))
			gmp.Sleep(24 * time.Hour)
			check(t, g.Go(func() {}))
		}, gmptest.Schedules(3))
		equal(t, "QueuedJobs", g.Stats().QueuedJobs, 6)
	})
	t.Run("is blamed for a timeout in virtual time", func(t *testing.T) {
		g := subgroup(t, rt.Root(), gmp.GroupConfig{MaxActive: 1, MaxQueueDelay: time.Hour})
		defer occupy(t, g)()
		r := explore(t, func(t *gmptest.T) { check(t, g.Run(t.Context(), nothing)) }).
			want("uncontrolled", `At runtime_test.go:\d+ it relied on a runtime, or a group, that was made outside`)
		equal(t, "whether it offers a replay", hasReplayCommand(r.text), false)
	})
}

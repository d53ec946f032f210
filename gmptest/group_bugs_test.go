package gmptest_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmptest"
)

// Each of these can happen on a real runtime, unless fixed is set.
var groupBugs = []struct {
	name, verdict string
	body          func(t *gmptest.T, fixed bool)
}{
	{"two full groups", "deadlock", twoFullGroups},
	{"check then act", "failed", func(t *gmptest.T, fixed bool) {
		config := gmp.GroupConfig{MaxActive: 2}
		if fixed {
			config.MaxActive = 1
		}
		g, seats := newGroup(t, config), 1
		for range 2 {
			check(t, g.Go(func() {
				if seats > 0 {
					gmp.Checkpoint()
					seats--
				}
			}))
		}
		if check(t, g.Wait(t.Context())); seats < 0 {
			t.Error("overbooked")
		}
	}},
	{"jobs taken to begin in order", "failed", func(t *gmptest.T, fixed bool) {
		config := gmp.GroupConfig{}
		if fixed {
			config.MaxActive = 1
		}
		g, order := newGroup(t, config), ""
		check(t, g.Go(func() { order += "1" }))
		check(t, g.Go(func() { order += "2" }))
		if check(t, g.Wait(t.Context())); order != "12" {
			t.Errorf("they began in the order %s", order)
		}
	}},
	{"place taken to be free once the job has signalled", "failed", func(t *gmptest.T, fixed bool) {
		g, done := newGroup(t, gmp.GroupConfig{MaxActive: 1, MaxQueued: 1}), gmp.NewChan[int](0)
		check(t, g.Go(done.Close))
		if done.Recv(); fixed {
			check(t, g.Wait(t.Context()))
		}
		check(t, g.Go(func() {}))
		check(t, g.Go(func() {}))
	}},
	{"task taken to have ended once Run has returned", "failed", func(t *gmptest.T, fixed bool) {
		g := newGroup(t, gmp.GroupConfig{})
		if check(t, g.Run(t.Context(), nothing)); fixed {
			check(t, g.Wait(t.Context()))
		}
		equal(t, "Completed", g.Stats().Completed, 1)
	}},
	{"submission races Close", "failed", func(t *gmptest.T, fixed bool) {
		g, ran := newGroup(t, gmp.GroupConfig{}), false
		var err error
		together(func() { err = g.Go(func() { ran = true }) }, func() { g.Close() })
		check(t, g.Wait(t.Context()))
		if refused := errors.Is(err, gmp.ErrClosed); !ran && !(fixed && refused) {
			t.Error("the job was lost")
		}
	}},
	{"group made twice", "failed", func(t *gmptest.T, fixed bool) {
		tenants := newGroup(t, gmp.GroupConfig{})
		var alice *gmp.Group
		use := func() {
			if fixed {
				alice = tenants.Keyed("alice")
			} else if alice == nil {
				alice = subgroup(t, tenants, gmp.GroupConfig{Name: "alice"})
			}
		}
		together(use, use)
	}},
	{"Shutdown waits for a job that never looks", "deadlock", func(t *gmptest.T, fixed bool) {
		rt, ctx := newRuntime(t, gmp.Config{}), t.Context()
		if fixed {
			ctx = rt.Context()
		}
		check(t, rt.Go(func() { gmp.NewChan[int](0).RecvContext(ctx) }))
		check(t, rt.Shutdown(context.Background()))
	}},
	{"Shutdown with a context that is done", "failed", func(t *gmptest.T, fixed bool) {
		rt := newRuntime(t, gmp.Config{})
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		if !fixed {
			cancel()
		}
		check(t, rt.Shutdown(ctx))
	}},
	{"shed behind a slow job", "failed", func(t *gmptest.T, fixed bool) {
		config := gmp.GroupConfig{MaxActive: 1, MaxQueueDelay: time.Minute}
		if fixed {
			config.MaxQueueDelay = time.Hour
		}
		g := newGroup(t, config)
		together(
			func() { check(t, g.Run(t.Context(), nothing)) },
			func() { check(t, g.Go(func() { gmp.Sleep(2 * time.Minute) })) })
	}},
}

func twoFullGroups(t *gmptest.T, fixed bool) {
	limit := 1
	if fixed {
		limit = 2
	}
	orders := newGroup(t, gmp.GroupConfig{Name: "orders", MaxActive: limit})
	stock := newGroup(t, gmp.GroupConfig{Name: "stock", MaxActive: limit})
	call := func(from, to *gmp.Group) func() {
		return func() { check(t, from.Run(t.Context(), func() error { return to.Run(t.Context(), nothing) })) }
	}
	together(call(orders, stock), call(stock, orders))
}

func TestGroupBugsAreFoundAndReplayed(t *testing.T) {
	for _, c := range groupBugs {
		for name, opt := range map[string]gmptest.Option{"sampled": gmptest.Seed(0), "exhaustive": gmptest.Exhaustive(1)} {
			t.Run(c.name+" "+name, func(t *testing.T) {
				first := explore(t, buggy(c.body), opt).want(c.verdict)
				again := replay(t, first, buggy(c.body)).want(c.verdict, "in a replay")
				_, want, _ := strings.Cut(first.text, "\n")
				if _, got, _ := strings.Cut(again.text, "\n"); got != want {
					t.Errorf("the replay says:\n%s\nbut the failure said:\n%s", got, want)
				}
				t.Log(first.text)
			})
		}
	}
}

func TestCorrectedGroupBugsPass(t *testing.T) {
	for _, c := range groupBugs {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			gmptest.Explore(t, corrected(c.body), gmptest.Schedules(scaled(1000)))
			gmptest.Explore(t, corrected(c.body), gmptest.Exhaustive(1), gmptest.Schedules(scaled(1000)))
		})
	}
}

func TestDeadlockNamesTheGroupsAndTheirQueues(t *testing.T) {
	t.Parallel()
	explore(t, buggy(twoFullGroups)).want("deadlock",
		`waits in Group.Run +group_bugs_test.go:\d+`,
		`task \d \(twoFullGroups.func\) in group "orders" is blocked: wait in Group.Run at group_bugs_test.go:\d+`,
		`group "orders" has 1 job waiting for a place under MaxActive\n +group "stock" has 1 job`)
}

func TestSweepOfKeyedGroupsDoesNotHideADeadlock(t *testing.T) {
	t.Parallel()
	explore(t, func(t *gmptest.T) {
		alice := newGroup(t, gmp.GroupConfig{Name: "tenants"}).Keyed("alice")
		alice.Run(t.Context(), func() error { gmp.NewChan[int](0).Recv(); return nil })
	}).want("deadlock", `in group "tenants/alice" is blocked`)
}

func TestUnhandledPanicOfAJobIsAVerdict(t *testing.T) {
	t.Parallel()
	for name, handler := range map[string]func(*gmp.PanicError){
		"boom":  nil,
		"again": func(*gmp.PanicError) { panic("again") },
	} {
		explore(t, func(t *gmptest.T) {
			check(t, newGroup(t, gmp.GroupConfig{PanicHandler: handler}).Go(func() { panic("boom") }))
		}).want("panicked", "task 2 panicked: "+name, "GMPREPLAY=")
	}
}

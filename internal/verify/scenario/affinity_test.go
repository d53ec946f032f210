package scenario

import (
	"slices"
	"sync/atomic"
	"testing"

	"github.com/gmp/gmp"
)

// wakeOrder parks a task on a channel for each of woken, queues a bystander, wakes
// them in order, and returns the order in which all ran.
func wakeOrder(t *testing.T, rt *gmp.Runtime, woken ...string) (order []string) {
	run(t, rt, func() {
		var wg gmp.WaitGroup
		gates := make([]*gmp.Chan[int], len(woken))
		for i, name := range woken {
			gates[i] = gmp.NewChan[int](0)
			wg.Go(func() { gates[i].Recv(); order = append(order, name) })
		}
		for rt.Stats().Parked < len(woken) {
			gmp.Yield()
		}
		wg.Go(func() { order = append(order, "queued") })
		for _, gate := range gates {
			gate.Send(0)
		}
		wg.Wait()
	})
	return order
}

func TestWokenTaskRunsBeforeTheQueueOnlyWithANextSlot(t *testing.T) {
	for _, c := range []struct {
		policy      gmp.Policy
		woken, want []string
	}{
		{gmp.RunNext, []string{"a"}, []string{"a", "queued"}},
		{gmp.DefaultPolicy, []string{"a"}, []string{"a", "queued"}},
		{gmp.RunNext, []string{"a", "b"}, []string{"b", "queued", "a"}}, // b displaces a
		{gmp.WorkStealing, []string{"a"}, []string{"queued", "a"}},
		{gmp.WorkStealing, []string{"a", "b"}, []string{"queued", "a", "b"}},
	} {
		withTimeless(t, gmp.Config{Procs: 1, Policy: c.policy}, func(t *testing.T, rt *gmp.Runtime) {
			if got := wakeOrder(t, rt, c.woken...); !slices.Equal(got, c.want) {
				t.Errorf("the order was %v, want %v", got, c.want)
			}
		})
	}
}

func TestWokenTasksStayOffTheGlobalQueue(t *testing.T) {
	const rounds = 10_000
	for policy, local := range map[gmp.Policy]bool{gmp.GlobalQueue: false, gmp.WorkStealing: true, gmp.RunNext: true} {
		withTimeless(t, gmp.Config{Procs: 1, Policy: policy}, func(t *testing.T, rt *gmp.Runtime) {
			run(t, rt, func() {
				c := gmp.NewChan[int](0)
				gmp.Go(func() {
					for range c.All() {
					}
				})
				for i := range scaled(rounds) {
					c.Send(i)
				}
				c.Close()
			})
			if locks := rt.Stats().GlobalLocks; (locks < uint64(scaled(rounds)/2)) != local {
				t.Errorf("it took global locks %d times in %d sends", locks, scaled(rounds))
			}
		})
	}
}

func TestOnlyAMoveBetweenProcessorsIsAMigration(t *testing.T) {
	for _, policy := range []gmp.Policy{gmp.RunNext, gmp.DefaultPolicy} {
		withTimeless(t, gmp.Config{Procs: 1, Policy: policy}, func(t *testing.T, rt *gmp.Runtime) {
			wakeOrder(t, rt, "a", "b")
			if n := rt.Stats().Migrations; n != 0 {
				t.Errorf("%d migrations on one processor", n)
			}
		})
	}
	for _, policy := range []gmp.Policy{gmp.WorkStealing, gmp.RunNext} {
		withTimeless(t, gmp.Config{Procs: 2, Policy: policy}, func(t *testing.T, rt *gmp.Runtime) {
			run(t, rt, func() {
				var stolen atomic.Bool
				gmp.Go(func() { stolen.Store(true) })
				busyUntil(t, stolen.Load)
			})
			if s := rt.Stats(); s.Migrations != 1 || s.Stolen != 1 {
				t.Errorf("%d tasks stolen and %d migrations, want one of each", s.Stolen, s.Migrations)
			}
		})
	}
}

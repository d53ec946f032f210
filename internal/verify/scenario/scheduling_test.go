package scenario

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched/race"
)

// eachModern runs a test under the policies that promise every rule of the model.
func eachModern(t *testing.T, procs int, test func(*testing.T, *gmp.Runtime)) {
	for _, policy := range []gmp.Policy{gmp.RunNext, gmp.DefaultPolicy} {
		t.Run(policy.String(), func(t *testing.T) {
			test(t, newRuntime(t, gmp.Config{Procs: procs, Policy: policy}))
		})
	}
}

// busyUntil keeps the caller's processor, with no scheduling point, until cond holds.
func busyUntil(t testing.TB, cond func() bool) {
	for deadline := time.Now().Add(hangTimeout); !cond(); runtime.Gosched() {
		if time.Now().After(deadline) {
			t.Error("gave up a busy wait")
			return
		}
	}
}

func start(t testing.TB, rt *gmp.Runtime, f func()) {
	t.Helper()
	if err := rt.Go(f); err != nil {
		t.Fatal(err)
	}
}

// submitFromOutside is for a task. When it returns, f is in the global queue.
func submitFromOutside(t testing.TB, rt *gmp.Runtime, f func()) {
	var submitted atomic.Bool
	go func() {
		defer submitted.Store(true)
		if err := rt.Go(f); err != nil {
			t.Error(err)
		}
	}()
	busyUntil(t, submitted.Load)
}

// occupy keeps one processor busy until the returned function is called.
func occupy(t testing.TB, rt *gmp.Runtime) (release func()) {
	var started, released atomic.Bool
	start(t, rt, func() { started.Store(true); busyUntil(t, released.Load) })
	eventually(t, "a processor is occupied", started.Load)
	return func() { released.Store(true) }
}

// A gauge records the most that were inside at once.
type gauge struct{ now, peak atomic.Int32 }

func (g *gauge) enter() {
	for n := g.now.Add(1); ; {
		if peak := g.peak.Load(); n <= peak || g.peak.CompareAndSwap(peak, n) {
			return
		}
	}
}

func (g *gauge) leave() { g.now.Add(-1) }

// visit stays inside for long enough that others could overlap.
func (g *gauge) visit() {
	g.enter()
	runtime.Gosched()
	g.leave()
}

func TestEveryTaskRunsExactlyOnce(t *testing.T) {
	for _, procs := range []int{1, 2, 8} {
		t.Run(fmt.Sprint(procs), func(t *testing.T) {
			eachPolicy(t, procs, func(t *testing.T, rt *gmp.Runtime) {
				const parents, children = 3, 600 // more than a local queue holds
				runs := make([]atomic.Int32, parents*children)
				for i := range parents {
					start(t, rt, func() {
						for j := range children {
							gmp.Go(func() { runs[i*children+j].Add(1) })
						}
					})
				}
				if err := rt.Shutdown(context.Background()); err != nil {
					t.Fatal(err)
				}
				for i := range runs {
					if n := runs[i].Load(); n != 1 {
						t.Fatalf("task %d ran %d times", i, n)
					}
				}
				if s := rt.Stats(); s.Spawned != parents*(children+1) || s.Completed != s.Spawned {
					t.Errorf("spawned %d and completed %d", s.Spawned, s.Completed)
				}
			})
		})
	}
}

func TestTasksThatNeverBlockShareAStack(t *testing.T) {
	needFast(t)
	eachModern(t, 1, func(t *testing.T, rt *gmp.Runtime) {
		var wg sync.WaitGroup
		for range 10000 {
			wg.Add(1)
			start(t, rt, wg.Done)
		}
		wg.Wait()
		if s := rt.Stats(); s.Stacks > 10 {
			t.Errorf("%d stacks for tasks that never block", s.Stacks)
		}
	})
}

func TestAtMostProcsTasksRunAtOnce(t *testing.T) {
	keepComputingTasksAttached(t)
	eachModern(t, 3, func(t *testing.T, rt *gmp.Runtime) {
		var running gauge
		var wg gmp.WaitGroup
		run(t, rt, func() {
			for range 200 {
				wg.Go(func() {
					for range 10 {
						running.visit()
						gmp.Yield()
					}
				})
			}
		})
		if wg.Wait(); running.peak.Load() > 3 {
			t.Errorf("%d tasks ran at once on 3 processors", running.peak.Load())
		}
	})
}

// Tasks that wait by Gosched keep Go from polling, so a poller yield among them lasts until
// Go's own monitor polls, 10 ms later. Hence most of the rounds do without.
func TestTasksThatMustMeetDoMeet(t *testing.T) {
	for _, policy := range []gmp.Policy{gmp.GlobalQueue, gmp.WorkStealing, gmp.RunNext, gmp.DefaultPolicy} {
		t.Run(policy.String(), func(t *testing.T) {
			meetInRounds(t, gmp.Config{Policy: policy, DisablePollerYield: true}, scaled(1000))
			meetInRounds(t, gmp.Config{Policy: policy}, scaled(40))
		})
	}
}

// Each round lets the machines go to sleep, so work arrives at every stage of that.
func meetInRounds(t *testing.T, config gmp.Config, rounds int) {
	const procs = 4
	config.Procs = procs
	rt := newRuntime(t, config)
	for round := range rounds {
		var arrived atomic.Int32
		var wg sync.WaitGroup
		meet := func() {
			defer wg.Done()
			arrived.Add(1)
			busyUntil(t, func() bool { return arrived.Load() == procs })
		}
		wg.Add(procs)
		start(t, rt, func() {
			for range procs - 2 {
				gmp.Go(meet)
			}
			meet()
		})
		start(t, rt, meet)
		wg.Wait()
		for range round * (1000 / rounds) % 400 {
			runtime.Gosched()
		}
	}
}

// An ordinary goroutine answers at once, so it often wakes a task that is still
// on its way to sleep.
func TestTaskWokenWhileParkingResumesOnce(t *testing.T) {
	eachPolicy(t, 2, func(t *testing.T, rt *gmp.Runtime) {
		n := scaled(20000)
		if strings.HasSuffix(t.Name(), "kernel-threads") {
			n /= 20
		}
		c := gmp.NewChan[int](0)
		go func() {
			for i := 0; i < n; {
				if c.TrySend(i) {
					i++
				} else {
					runtime.Gosched()
				}
			}
		}()
		run(t, rt, func() {
			for i := range n {
				if got, _ := c.Recv(); got != i {
					t.Errorf("received %d, want %d", got, i)
				}
			}
		})
	})
}

// orderOfChildren returns the order in which a task's children run, by order of birth.
func orderOfChildren(t *testing.T, policy gmp.Policy, children int) (order []int) {
	var wg gmp.WaitGroup
	run(t, newTimelessRuntime(t, gmp.Config{Procs: 1, Policy: policy}).Runtime, func() {
		for i := range children {
			wg.Go(func() { order = append(order, i) })
		}
	})
	wg.Wait()
	return order
}

func TestLocalQueueIsFirstInFirstOut(t *testing.T) {
	if order := orderOfChildren(t, gmp.RunNext, 100); len(order) != 100 || !slices.IsSorted(order) {
		t.Errorf("ran in the order %v", order)
	}
}

func TestChildrenRunNewestFirstByDefault(t *testing.T) {
	if order := orderOfChildren(t, gmp.DefaultPolicy, 4); !slices.Equal(order, []int{3, 2, 1, 0}) {
		t.Errorf("ran in the order %v", order)
	}
}

func TestJoinThatNobodyStealsFromNeverSwitches(t *testing.T) {
	rt := newTimelessRuntime(t, gmp.Config{Procs: 1}).Runtime
	run(t, rt, func() { joinedFibonacci(10) })
	expectEqual(t, "switches, with the one that starts the task", rt.Stats().Switches, 1)
}

func TestFullLocalQueueSpillsToGlobal(t *testing.T) {
	for size, spills := range map[int]bool{4: true, 64: false} {
		rt := newTimelessRuntime(t, gmp.Config{Procs: 1, Policy: gmp.RunNext, QueueSize: size}).Runtime
		run(t, rt, func() {
			for range 20 {
				gmp.Go(func() {})
			}
		})
		if got := rt.Stats().Spills; (got > 0) != spills {
			t.Errorf("20 tasks spilled %d times from a queue of %d", got, size)
		}
	}
}

func TestThiefTakesItsShare(t *testing.T) {
	keepComputingTasksAttached(t)
	for _, c := range []struct {
		amount       gmp.StealAmount
		queued, want int
	}{
		{gmp.StealDefault, 3, 1}, {gmp.StealDefault, 1, 1}, {gmp.StealHalfDown, 8, 4},
		{gmp.StealHalfUp, 3, 2}, {gmp.StealOne, 8, 1},
	} {
		rt := newRuntime(t, gmp.Config{Procs: 2, Policy: gmp.RunNext, Steal: c.amount})
		release := occupy(t, rt)
		var oldestRan, measured atomic.Bool
		run(t, rt, func() {
			gmp.NoYield(func() {
				for i := range c.queued {
					gmp.Go(func() { oldestRan.CompareAndSwap(false, i == 0); busyUntil(t, measured.Load) })
				}
				release()
				busyUntil(t, oldestRan.Load)
				s := rt.Stats()
				if measured.Store(true); s.Steals != 1 || s.Stolen != uint64(c.want) || s.Migrations != 1 {
					t.Errorf("%v of %d: %d steals took %d, with %d migrations; want 1, %d and 1",
						c.amount, c.queued, s.Steals, s.Stolen, s.Migrations, c.want)
				}
			})
		})
	}
}

func TestMachineSpinsForAMomentBeforeItSleeps(t *testing.T) {
	rt := newTimelessRuntime(t, gmp.Config{Procs: 1})
	run(t, rt.Runtime, func() {})
	eventually(t, "it spins or sleeps", func() bool { s := rt.Stats(); return s.SpinningMachines+s.IdleProcs > 0 })
	expectEqual(t, "idle processors before any time has passed", rt.Stats().IdleProcs, 0)
	eventually(t, "it sleeps", func() bool { rt.pass(piece); return rt.Stats().IdleMachines == 1 })
}

func TestIdleMachinesStopSpinningAndSleep(t *testing.T) {
	eachModern(t, 8, func(t *testing.T, rt *gmp.Runtime) {
		run(t, rt, func() {
			gmp.For(0, 1000, func(int) {
				if s := rt.Stats(); s.SpinningMachines > s.Procs {
					t.Errorf("%d machines spin", s.SpinningMachines)
				}
			})
		})
		eventually(t, "all are asleep", func() bool {
			s := rt.Stats()
			return s.IdleProcs == 8 && s.SpinningMachines == 0 && s.IdleMachines == s.Machines
		})
	})
}

// The clock is held, or the end of the slice would do what Yield had not.
func TestYieldLetsOthersRun(t *testing.T) {
	for _, policy := range gmp.Policies() {
		withTimeless(t, gmp.Config{Procs: 1, Policy: policy}, func(t *testing.T, rt *gmp.Runtime) {
			run(t, rt, func() {
				var child, outsider bool
				gmp.Go(func() { child = true })
				gmp.Yield()
				expectEqual(t, "whether a child has run", child, true)
				submitFromOutside(t, rt, func() { outsider = true })
				gmp.Yield()
				expectEqual(t, "whether a submission has run", outsider, true)
			})
		})
	}
}

// Two tasks that yield to each other never use up a slice, and never leave the local queue empty.
func TestBusyProcessorStillServesTheGlobalQueue(t *testing.T) {
	rt := newTimelessRuntime(t, gmp.Config{Procs: 1})
	run(t, rt.Runtime, func() {
		var ran bool
		var wg gmp.WaitGroup
		for i := range 2 {
			wg.Go(func() {
				for lap := range 10 {
					if i == 0 && lap == 1 {
						submitFromOutside(t, rt.Runtime, func() { ran = true })
					}
					rt.pass(piece)
					gmp.Yield()
				}
				expectEqual(t, "whether the submission has run", ran, true)
			})
		}
		wg.Wait()
	})
}

func TestHogsDoNotStarveOthers(t *testing.T) {
	hogs := map[string]func(stop func() bool){
		"ping-pong": func(stop func() bool) {
			c := gmp.NewChan[int](0)
			gmp.Go(func() {
				for range c.All() {
				}
			})
			for !stop() {
				c.Send(0)
			}
			c.Close()
		},
		"respawn": func(stop func() bool) {
			var again func()
			again = func() {
				if !stop() {
					gmp.Go(again)
					gmp.Go(func() {})
				}
			}
			again()
		},
		"always ready": func(stop func() bool) {
			c := gmp.NewChan[int](0)
			for c.Close(); !stop(); {
				c.Recv()
			}
		},
		"lock": func(stop func() bool) {
			for mu := new(gmp.Mutex); !stop(); mu.Unlock() {
				mu.Lock()
			}
		},
		"join": func(stop func() bool) {
			for !stop() {
				gmp.Join(func() {}, func() {})
			}
		},
		"checkpoint": func(stop func() bool) {
			for !stop() {
				gmp.Checkpoint()
			}
		},
	}
	for name, hog := range hogs {
		t.Run(name, func(t *testing.T) {
			eachPolicy(t, 1, func(t *testing.T, rt *gmp.Runtime) {
				var ran atomic.Int32
				var hogging atomic.Bool
				defer ran.Store(3)
				start(t, rt, func() {
					gmp.Go(func() { ran.Add(1) })
					gmp.AfterFunc(time.Millisecond, func() { ran.Add(1) })
					hog(func() bool { hogging.Store(true); return ran.Load() >= 3 })
				})
				eventually(t, "the hog runs", hogging.Load)
				start(t, rt, func() { ran.Add(1) })
				eventually(t, "a task, a timer and a submission have run", func() bool { return ran.Load() == 3 })
			})
		})
	}
}

func TestWorkBehindABusyTaskMovesToAnotherProcessor(t *testing.T) {
	for _, otherIsBusy := range []bool{false, true} {
		t.Run(fmt.Sprint("other busy=", otherIsBusy), func(t *testing.T) {
			eachModern(t, 2, func(t *testing.T, rt *gmp.Runtime) {
				var ran atomic.Int32
				done := func() bool { return ran.Load() == 3 }
				c := gmp.NewChan[int](0)
				start(t, rt, func() { c.Recv(); ran.Add(1) })
				awaitParked(t, rt, 1)
				start(t, rt, func() {
					for otherIsBusy && !done() {
						gmp.Checkpoint()
					}
				})
				run(t, rt, func() {
					for range 10000 { // so that its work does not look coarse
						gmp.Checkpoint()
					}
					gmp.AfterFunc(time.Millisecond, func() { ran.Add(1) })
					c.Send(0) // fills the next slot
					busyUntil(t, func() bool { return ran.Load() == 2 })
					gmp.Go(func() { ran.Add(1) })
					busyUntil(t, done)
				})
			})
		})
	}
}

// Each item is finished only when the other stage is working too.
func TestTwoStagesRunInParallel(t *testing.T) {
	eachModern(t, 2, func(t *testing.T, rt *gmp.Runtime) {
		const items = 100
		var produced, consumed atomic.Int32
		c := gmp.NewChan[int32](0)
		start(t, rt, func() {
			for i := range c.All() {
				consumed.Store(i)
				busyUntil(t, func() bool { return produced.Load() >= i })
			}
		})
		run(t, rt, func() {
			defer c.Close()
			for i := int32(1); i <= items; i++ {
				c.Send(i)
				produced.Store(i)
				busyUntil(t, func() bool { return consumed.Load() >= i })
			}
		})
	})
}

func TestParkingKeepsNoMachine(t *testing.T) {
	needFast(t)
	eachModern(t, 2, func(t *testing.T, rt *gmp.Runtime) {
		const tasks = 1000
		c := gmp.NewChan[int](0)
		defer c.Close()
		for range tasks {
			start(t, rt, func() { c.Recv() })
		}
		awaitParked(t, rt, tasks)
		if s := rt.Stats(); s.Machines > 2+int(s.Handoffs) || s.Handoffs > 10 {
			t.Errorf("%d parked tasks took %d machines and %d hand-offs", tasks, s.Machines, s.Handoffs)
		}
	})
}

func TestSetProcsGrowsAndShrinksWhileRunning(t *testing.T) {
	keepComputingTasksAttached(t)
	eachModern(t, 1, func(t *testing.T, rt *gmp.Runtime) {
		var stop atomic.Bool
		defer stop.Store(true)
		var running atomic.Pointer[gauge]
		running.Store(new(gauge))
		var laps [16]atomic.Int32
		for i := range laps {
			start(t, rt, func() {
				for !stop.Load() {
					running.Load().visit()
					laps[i].Add(1)
					if gmp.Yield(); i%4 == 0 {
						gmp.Sleep(100 * time.Microsecond)
					}
				}
			})
		}
		everyTaskLaps := func() {
			for i := range laps {
				before := laps[i].Load()
				eventually(t, "a task laps", func() bool { return laps[i].Load() > before+1 })
			}
		}
		for _, procs := range []int{6, 2, 5, 1} {
			if err := rt.SetProcs(procs); err != nil {
				t.Fatal(err)
			}
			eventually(t, "the change takes effect", func() bool { return rt.Stats().Running == procs })
			everyTaskLaps()
			g := new(gauge)
			running.Store(g)
			if everyTaskLaps(); int(g.peak.Load()) > procs || rt.Stats().Procs != procs {
				t.Errorf("%d ran at once with Procs %d", g.peak.Load(), procs)
			}
		}
	})
}

// With many processors, a lock that they all share would be the limit.
func TestNothingSharedIsOnTheHotPath(t *testing.T) {
	needFast(t)
	rt := newRuntime(t, gmp.Config{Procs: 64, Policy: gmp.DefaultPolicy})
	if race.Enabled {
		t.Skip("the race detector makes all work coarse")
	}
	run(t, rt, func() {
		var wg gmp.WaitGroup
		for range 64 {
			c := gmp.NewChan[int](0)
			wg.Go(func() {
				for range c.All() {
				}
			})
			wg.Go(func() {
				defer c.Close()
				for i := range 20000 {
					c.Send(i)
				}
			})
		}
		wg.Wait()
	})
	if s := rt.Stats(); s.GlobalLocks*50 > s.Switches {
		t.Errorf("%d global locks for %d switches", s.GlobalLocks, s.Switches)
	}
}

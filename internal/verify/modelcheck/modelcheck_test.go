package modelcheck

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

func (v *Variable) store(value int64) { v.Update(func(int64) int64 { return value }) }

// variables have been touched in the set-up, so their contention has to be learnt.
func variables() (x, y *Variable) {
	x, y = new(Variable), new(Variable)
	x.Load()
	y.Load()
	return x, y
}

func wantOutcomes(t *testing.T, preemptions int, scenario func() string, want ...string) Result {
	t.Helper()
	result, err := Check(preemptions, scenario)
	if err != nil {
		t.Fatal(err)
	}
	if got := slices.Sorted(maps.Keys(result.Outcomes)); !slices.Equal(got, want) {
		t.Errorf("with %d preemptions the outcomes are %q, want %q", preemptions, got, want)
	}
	return result
}

func TestLostUpdateNeedsOnePreemption(t *testing.T) {
	scenario := func() string {
		x, _ := variables()
		increment := func() { x.store(x.Load() + 1) }
		Race(increment, increment)
		return fmt.Sprint(x.Load())
	}
	wantOutcomes(t, 0, scenario, "2")
	wantOutcomes(t, 1, scenario, "1", "2")
}

func TestLoadOvertakesOnlyARelease(t *testing.T) {
	dekker := func(set func(*Variable, int64), then func(private *Variable)) func() string {
		return func() string {
			x, y := variables()
			a, b := variables()
			var sawX, sawY int64
			Race(func() { set(x, 1); sawY = y.Load(); then(a) }, func() { set(y, 1); sawX = x.Load(); then(b) })
			if x.Load()+y.Load() != 2 {
				Failf("a store was lost")
			}
			return fmt.Sprint(sawX, sawY)
		}
	}
	for _, then := range []func(*Variable){ // each way that a buffer is drained
		func(*Variable) {},
		func(private *Variable) { private.store(1) },
		func(*Variable) { Go(func() {}) },
		func(*Variable) { Send(make(chan int, 1), 0) },
	} {
		wantOutcomes(t, 2, dekker((*Variable).store, then), "0 1", "1 0", "1 1")
		wantOutcomes(t, 2, dekker((*Variable).Publish, then), "0 0", "0 1", "1 0", "1 1")
	}
}

func TestReleasesStayInOrder(t *testing.T) {
	wantOutcomes(t, 3, func() (outcome string) {
		data, flag := variables()
		Race(func() {
			data.Publish(1)
			flag.Publish(1)
			new(Variable).Load()
		}, func() { outcome = fmt.Sprint(flag.Load(), data.Load()) })
		return outcome
	}, "0 0", "0 1", "1 1")
}

func TestOperationsThatCommuteAddNoSchedules(t *testing.T) {
	schedules := func(extra int) int {
		return wantOutcomes(t, 2, func() string {
			x, readOnly := variables()
			mine, yours := variables()
			increment := func(private *Variable) func() {
				return func() {
					v := x.Load()
					for range extra {
						private.store(readOnly.Load())
					}
					x.store(v + 1)
				}
			}
			Race(increment(mine), increment(yours))
			return fmt.Sprint(x.Load())
		}, "1", "2").Schedules
	}
	if without, with := schedules(0), schedules(10); with != without {
		t.Errorf("%d schedules with them, and %d without", with, without)
	}
}

// The write to y happens only after a preemption, and a second must then come between
// the loads of y, which until then had commuted with everything.
func TestContentionThatIsFoundLateIsExplored(t *testing.T) {
	wantOutcomes(t, 2, func() (outcome string) {
		x, y := variables()
		Race(func() {
			x.store(1)
			outcome = fmt.Sprint(y.Load(), y.Load())
			x.store(0)
		}, func() {
			if x.Load() == 1 {
				y.store(1)
			}
		})
		return outcome
	}, "0 0", "0 1", "1 1")
}

func TestSpinLockExcludes(t *testing.T) {
	wantOutcomes(t, 2, func() string {
		lock, x := variables()
		increment := func() {
			for spin := (Spin{}); lock.Update(func(int64) int64 { return 1 }) != 0; {
				spin.Wait()
			}
			x.store(x.Load() + 1)
			lock.Publish(0)
		}
		Race(increment, increment, increment)
		return fmt.Sprint(x.Load())
	}, "3")
}

func TestEveryChoiceAndOrderOfMessagesIsTried(t *testing.T) {
	wantOutcomes(t, 0, func() (outcome string) {
		c := make(chan int, 1)
		Go(func() { outcome = fmt.Sprint(Receive(c), Receive(c)) })
		Race(func() { Send(c, Choose(2)) }, func() { Send(c, 2) })
		return outcome
	}, "0 2", "1 2", "2 0", "2 1")
}

func TestFailuresAreReported(t *testing.T) {
	var runs int
	for want, thread := range map[string]func(){
		"thread 1 waits for ever for a message": func() { Receive(make(chan int, 1)) },
		"thread 1 waits for ever for rain":      func() { Await("rain", func() bool { return false }) },
		"panic: oops":                           func() { panic("oops") },
		"thread 1 fails at modelcheck_test.go":  func() { Failf("oops") },
		"1 threads outlive":                     func() { Go(func() { Receive(make(chan int, 1)) }) },
		"does not repeat itself":                func() { runs++; Choose(2 + runs) },
		"thread 1 waits for ever for a spin loop": func() {
			for x, spin := new(Variable), (Spin{}); x.Load() == 0; {
				spin.Wait()
			}
		},
		"no end after": func() {
			for x := new(Variable); x.Load() == 0; {
			}
		},
	} {
		_, err := Check(1, func() string { Race(thread); return "" })
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

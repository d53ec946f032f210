package explore

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// interleave runs threads a, b, c… that take the given numbers of steps, and returns
// the order. Each step touches the same object.
func interleave(s *Schedule, steps ...int) string {
	left := slices.Clone(steps)
	for id := range left {
		s.Ready(&Thread{ID: id, Object: 1})
	}
	var order []byte
	for s.Runnable() > 0 {
		t := s.Next()
		order = append(order, byte('a'+t.ID))
		if left[t.ID]--; left[t.ID] > 0 {
			s.Ready(t)
		}
	}
	return string(order)
}

func begin(strategy Strategy, seed uint64) *Schedule {
	s := new(Schedule)
	s.Begin(strategy, seed)
	return s
}

// exhaust returns the result of each schedule, sorted.
func exhaust(t *testing.T, bound int, run func(*Schedule) string) (results []string) {
	t.Helper()
	e := &Exhaustive{Bound: bound}
	for more := true; more; more = e.Advance() {
		results = append(results, run(begin(e, 0)))
	}
	if e.Unsteady {
		t.Error("the search is unsteady")
	}
	slices.Sort(results)
	return results
}

// orders lists every interleaving, in sorted order, without using a Schedule.
func orders(steps []int) (all []string) {
	for id, n := range steps {
		if n > 0 {
			steps[id]--
			for _, rest := range orders(steps) {
				all = append(all, string(rune('a'+id))+rest)
			}
			steps[id]++
		}
	}
	if all == nil {
		return []string{""}
	}
	return all
}

// preemptionsIn counts the switches away from a thread that has more to do.
func preemptionsIn(order string) (n int) {
	for i := 1; i < len(order); i++ {
		if order[i] != order[i-1] && strings.IndexByte(order[i:], order[i-1]) >= 0 {
			n++
		}
	}
	return n
}

func TestExhaustiveVisitsEachInterleavingWithinItsBoundOnce(t *testing.T) {
	for _, c := range []struct {
		steps       []int
		bound, want int
	}{
		{[]int{3}, 2, 1},
		{[]int{2, 2, 2}, 0, 6},  // 3!
		{[]int{4, 4}, 1, 8},     // and 3 places to interrupt either
		{[]int{4, 4}, 2, 26},    // and 3 places in both, either first
		{[]int{4, 4}, 6, 70},    // 8 choose 4
		{[]int{2, 2, 2}, 3, 90}, // 6! / 2!³
		{[]int{1, 2, 3}, 9, 60}, // 6! / (2! 3!)
		{[]int{2, 2, 2}, 1, 24}, // 3!, and 6 for each thread that is split
	} {
		got := exhaust(t, c.bound, func(s *Schedule) string {
			order := interleave(s, c.steps...)
			if got, want := Preemptions(s.Turns), preemptionsIn(order); got != want {
				t.Errorf("%s has %d preemptions, want %d", order, got, want)
			}
			return order
		})
		want := slices.DeleteFunc(orders(c.steps), func(order string) bool { return preemptionsIn(order) > c.bound })
		if len(got) != c.want || !slices.Equal(got, want) {
			t.Errorf("steps %v, bound %d: got the %d orders %v, want the %d orders %v", c.steps, c.bound, len(got), got, c.want, want)
		}
	}
}

func TestUnslicedThreadsRunOnUntilPreempted(t *testing.T) {
	const long = 2 * starvationLimit
	got := exhaust(t, 0, func(s *Schedule) string {
		s.Unsliced = true
		return interleave(s, long, 1)
	})
	if as := strings.Repeat("a", long); !slices.Equal(got, []string{as + "b", "b" + as}) {
		t.Errorf("got %d schedules, want just the 2 with no preemption", len(got))
	}
}

func TestExhaustiveTriesEveryChoiceAndAScriptRepeatsIt(t *testing.T) {
	run := func(s *Schedule) string {
		order := interleave(s, 2, 1)
		return fmt.Sprint(order, s.Choose(1+s.Choose(2)), s.Choose(3))
	}
	e, schedules := &Exhaustive{Bound: 1}, 0
	for more := true; more; more = e.Advance() {
		s := begin(e, 0)
		got := run(s)
		if again := run(begin(&Script{Turns: s.Turns, Choices: e.Choices()}, 0)); again != got {
			t.Errorf("%s was repeated as %s", got, again)
		}
		schedules++
	}
	if want := 3 * (1 + 2) * 3; schedules != want {
		t.Errorf("%d schedules, want %d", schedules, want)
	}
}

func TestExhaustiveEndsALoopThatYields(t *testing.T) {
	got := exhaust(t, 2, func(s *Schedule) (order string) {
		waiter, setter := &Thread{}, &Thread{ID: 1}
		s.Ready(waiter)
		s.Ready(setter)
		for s.Next() == waiter {
			order += "w"
			waiter.Yields = true
			s.Ready(waiter)
		}
		return order + "s"
	})
	if want := []string{"s", "ws", "wws", "wwws"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestExhaustiveNoticesAProgramThatChanges(t *testing.T) {
	e := &Exhaustive{Bound: 1}
	interleave(begin(e, 0), 2, 2)
	e.Advance()
	if interleave(begin(e, 0), 2, 2, 2); !e.Unsteady {
		t.Error("a third thread went unnoticed")
	}
}

// losesUpdate treats each thread's first two steps as the load and the store of an increment.
func losesUpdate(order string) bool {
	return order[1] != order[0]
}

// hits returns how many of 200 seeds lead to the bug.
func hits(strategy Strategy, run func(*Schedule) (bug bool)) (n int) {
	for seed := range uint64(200) {
		if run(begin(strategy, Mix(1, seed))) {
			n++
		}
	}
	return n
}

func TestSamplingFindsALostUpdateAndRepeatsItself(t *testing.T) {
	for _, strategy := range []Strategy{RandomWalk{}, &PCT{Horizon: 4}, POS{}} {
		if n := hits(strategy, func(s *Schedule) bool { return losesUpdate(interleave(s, 2, 2)) }); n == 0 || n == 200 {
			t.Errorf("%T lost the update in %d schedules of 200", strategy, n)
		}
		for seed := range uint64(20) {
			if a, b := interleave(begin(strategy, seed), 5, 5, 5), interleave(begin(strategy, seed), 5, 5, 5); a != b {
				t.Errorf("%T with seed %d gave %s and then %s", strategy, seed, a, b)
			}
		}
	}
}

// The bug needs b's one step to come after all 30 of a's.
func TestPCTAndPOSLetAThreadFallFarBehind(t *testing.T) {
	run := func(s *Schedule) bool {
		a, b := &Thread{Object: 1}, &Thread{ID: 1, Object: 2}
		s.Ready(a)
		s.Ready(b)
		for s.Next() == a {
			if s.Steps == 30 {
				return true
			}
			s.Ready(a)
		}
		return false
	}
	if walk, pct, pos := hits(RandomWalk{}, run), hits(&PCT{Horizon: 30}, run), hits(POS{}, run); walk > 0 || pct == 0 || pos == 0 {
		t.Errorf("found by the random walk %d times, by PCT %d and by POS %d: want only the last two", walk, pct, pos)
	}
}

func TestShrinkLeavesOnlyThePreemptionThatMatters(t *testing.T) {
	for seed := range uint64(50) {
		s := begin(RandomWalk{}, seed)
		if !losesUpdate(interleave(s, 6, 6, 6)) {
			continue
		}
		shrunk := Shrink(s.Turns, 500, func(turns []Turn) ([]Turn, bool) {
			s := begin(&Script{Turns: turns}, 0)
			lost := losesUpdate(interleave(s, 6, 6, 6))
			return s.Turns, lost
		})
		if Preemptions(shrunk) != 1 {
			t.Errorf("seed %d: %v shrank to %v", seed, s.Turns, shrunk)
		}
	}
}

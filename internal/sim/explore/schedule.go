// Package explore chooses interleavings. It knows nothing of what it is choosing
// among: a thread is a task to gmptest, and a goroutine between two atomic
// operations to the model checker.
package explore

import (
	"math/bits"
	"math/rand/v2"
	"slices"
)

// A Thread is something that takes steps. Its user keeps the exported fields
// true of the next one.
type Thread struct {
	ID     int
	Object uint64 // what the step touches, or 0 if it may touch anything
	Yields bool   // the thread is only waiting for others to get on

	since    int // the step at which it last ran or became runnable
	priority int64
	random   rand.PCG
	seeded   bool
}

// A Strategy makes the decisions of one schedule.
type Strategy interface {
	// pick returns an index into s.runnable, which is not empty.
	pick(s *Schedule) int
	// choose returns a number below n, for the running thread.
	choose(s *Schedule, n int) int
}

// A Turn is a run of steps by one thread.
type Turn struct {
	Thread, Steps int
	Preempted     bool // it could have gone on, and had not yielded
}

// A Schedule is one interleaving, as it unfolds.
type Schedule struct {
	Steps int
	Turns []Turn
	// Unsliced, if set after Begin, lets a thread run or wait for any number of steps.
	// Then no thread may wait for another without blocking or yielding.
	Unsliced bool
	// Forgetful, if set after Begin, keeps only the latest of the Turns.
	Forgetful bool
	// Crowd, if set after Begin, is how many runnable threads make a step one of a random walk. The other strategies look at them all.
	Crowd int

	strategy Strategy
	seed     uint64
	runnable []*Thread // in order of since
	current  *Thread
	renewed  int // how many steps the current turn had taken before its slice began
	chances  rand.PCG
}

const (
	// slice is how many steps in a row make a thread count as yielding.
	slice = 100
	// starvationLimit bounds how long a strategy may leave a runnable thread waiting, so
	// that a loop that is waiting for it does not look like a livelock.
	starvationLimit = 1000
)

// Begin starts a schedule with no threads.
func (s *Schedule) Begin(strategy Strategy, seed uint64) {
	clear(s.runnable)
	*s = Schedule{Turns: s.Turns[:0], strategy: strategy, seed: seed, runnable: s.runnable[:0]}
	s.chances.Seed(seed, 0)
}

// Ready makes t runnable: it is new, has been woken, or has taken a step and can
// take another.
func (s *Schedule) Ready(t *Thread) {
	t.since = s.Steps
	s.runnable = append(s.runnable, t)
}

// longestTurn bounds what Renew can make of one.
const longestTurn = 50_000

// Renew starts a new slice with the step that has just been taken, since that shows its thread not to be spinning.
// A thread that is preempted may hold a spin lock, and thousands of others would then take turns at it.
func (s *Schedule) Renew() {
	if steps := s.Turns[len(s.Turns)-1].Steps; steps < longestTurn {
		s.renewed = steps - 1
	}
}

// BeFair has the rest of the schedule be the fair one.
func (s *Schedule) BeFair() { s.strategy = new(Script) }

// Runnable returns how many threads are.
func (s *Schedule) Runnable() int { return len(s.runnable) }

// Next picks a thread to take a step. It is not runnable until it is Ready again.
func (s *Schedule) Next() *Thread {
	i := s.sample(s.strategy)
	t, last := s.runnable[i], len(s.Turns)-1
	if t == s.current {
		s.Turns[last].Steps++
	} else {
		if s.incumbent() >= 0 {
			s.Turns[last].Preempted = true
		}
		if s.renewed = 0; s.Forgetful {
			s.Turns = s.Turns[:0]
		}
		s.Turns = append(s.Turns, Turn{Thread: t.ID, Steps: 1})
	}
	if i == 0 && len(s.runnable) > slice { // a long queue is not worth moving
		s.runnable[0], s.runnable = nil, s.runnable[1:]
	} else {
		s.runnable = slices.Delete(s.runnable, i, i+1)
	}
	s.current = t
	s.Steps++
	return t
}

func (s *Schedule) sample(strategy Strategy) int {
	if _, scripted := strategy.(*Script); !scripted && s.Crowd > 0 && len(s.runnable) >= s.Crowd {
		return RandomWalk{}.pick(s)
	}
	return strategy.pick(s)
}

// Salt, after Begin, gives the strategy other chances, and leaves the threads' choices as they are.
func (s *Schedule) Salt(salt uint64) { s.chances.Seed(s.seed, salt) }

// Choose returns a number below n, for the thread that is taking a step.
func (s *Schedule) Choose(n int) int { return s.strategy.choose(s, n) }

// Preemptions counts the turns that were cut short.
func Preemptions(turns []Turn) (n int) {
	for _, turn := range turns {
		if turn.Preempted {
			n++
		}
	}
	return n
}

// incumbent returns the index of the thread that took the last step, if it can go
// on and has no reason to give way, and otherwise -1.
func (s *Schedule) incumbent() int {
	if t := s.current; t != nil && !t.Yields && (s.Unsliced || (s.Turns[len(s.Turns)-1].Steps-s.renewed)%slice != 0) {
		for i := len(s.runnable) - 1; i >= 0 && s.runnable[i].since == s.Steps; i-- {
			if s.runnable[i] == t {
				return i
			}
		}
	}
	return -1
}

// fairPick is what a plain scheduler would do.
func (s *Schedule) fairPick() int {
	i := s.incumbent()
	if i < 0 && s.runnable[0] == s.current && len(s.runnable) > 1 {
		return 1
	}
	return max(i, 0)
}

// starved reports whether the first runnable thread must go next.
func (s *Schedule) starved() bool {
	return !s.Unsliced && s.Steps-s.runnable[0].since > starvationLimit+10*len(s.runnable)
}

func (s *Schedule) chance(n int) int { return below(s.chances.Uint64(), n) }

func below(random uint64, n int) int {
	scaled, _ := bits.Mul64(random, uint64(n))
	return int(scaled)
}

// seededChoices gives each thread a stream of its own, so that it makes the same
// choices when the interleaving is changed.
type seededChoices struct{}

func (seededChoices) choose(s *Schedule, n int) int {
	t := s.current
	if !t.seeded {
		t.seeded = true
		t.random.Seed(s.seed, Mix(s.seed, uint64(t.ID)))
	}
	return below(t.random.Uint64(), n)
}

// Mix derives the nth seed from another.
func Mix(seed, n uint64) uint64 {
	x := (seed ^ n*0x9e3779b97f4a7c15) * 0xd6e8feb86659fd93
	x = (x ^ x>>32) * 0xd6e8feb86659fd93
	return x ^ x>>32 + n
}

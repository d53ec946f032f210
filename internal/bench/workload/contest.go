package workload

import (
	"fmt"
	"strings"
)

// A Contest is a job for package parallel, and the other ways to do it.
type Contest struct {
	Name string
	// Size is n at scale 1.
	Size int
	// Open makes the data for size n.
	Open func(n int) Field
}

// A Field is those who take part in a contest, at one size.
type Field struct {
	Description string
	// ByCPU compares the CPU time of the whole process, and not the time that passes.
	ByCPU bool
	// Prepare, if set, comes before each run. It is not timed, and nor is Check.
	Prepare func()
	// Check is given what a run has returned, which is zero if the result is in the data.
	Check func(got uint64) error
	Ours  []Entry
	Peers []Peer
}

// An Entry does the job with package parallel.
type Entry struct {
	Name string
	// InGoroutine calls Run in an ordinary goroutine, and not in a task.
	InGoroutine bool
	Run         func() (uint64, error)
}

// A Peer does the job without gmp. Several may have one name, and differ in their setting.
type Peer struct {
	Name, Setting string
	// Target is the least that its time over ours should be, on two processors. Zero is none.
	Target float64
	// Share, if set, is the part of its time that counts on so many processors.
	Share func(procs int) float64
	Run   func() uint64
}

// Contests returns them all, in the order of the report.
func Contests() []Contest {
	return []Contest{
		fibContest, balancedTree, lopsidedTree, briefFor, briefReduce,
		unevenRamp, unevenFront, unevenTail, unevenSpikes, unevenFew,
		sortInts, sortStructs, stableInts, stableStructs, findContest, OrderedStream(),
	}
}

// ContestsNamed returns the contests whose names begin with any of the prefixes.
func ContestsNamed(prefixes ...string) (found []Contest, err error) {
	var valid []string
	matched := map[string]bool{}
	for _, c := range Contests() {
		valid = append(valid, c.Name)
		wanted := false
		for _, prefix := range prefixes {
			if strings.HasPrefix(c.Name, prefix) {
				wanted, matched[prefix] = true, true
			}
		}
		if wanted {
			found = append(found, c)
		}
	}
	for _, prefix := range prefixes {
		if !matched[prefix] {
			return nil, fmt.Errorf("unknown workload %q: want the beginning of one of %s", prefix, strings.Join(valid, ", "))
		}
	}
	return found, nil
}

func equals(want uint64) func(uint64) error {
	return func(got uint64) error {
		if got != want {
			return fmt.Errorf("wrong result: got %d, want %d", got, want)
		}
		return nil
	}
}

// scramble stands for a nanosecond of work, and for random numbers that are the same in every run.
func scramble(i int) uint64 {
	x := uint64(i) * multiplier
	x = (x ^ x>>32) * multiplier
	return x ^ x>>32
}

// Package workload holds the programs that gmp is measured on.
//
// Each is written twice, on goroutines and on gmp, and the two are kept line for
// line alike. Neither goes through an adapter, whose cost would pull every ratio
// towards one. Both return a checksum, and a third function works out what that
// must be with no concurrency at all.
//
// Package parallel is measured on a [Contest] instead, whose peers vary.
package workload

import (
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/gmp/gmp"
)

// A Workload is one program, whose size n can be chosen.
type Workload struct {
	Name string
	// Size is n at scale 1.
	Size int
	// Describe says what the program does at size n.
	Describe func(n int) string
	// Demand says what the program needs of a scheduler at size n.
	Demand func(n int) Demand
	// Operations is the unit of its work.
	Operations Operations
	// Want computes the right answer, sequentially.
	Want func(n int) uint64

	// OnGoroutines is the program in ordinary Go.
	OnGoroutines func(n int) uint64
	// OnGMP is the program on gmp.
	OnGMP func(rt *gmp.Runtime, n int) (uint64, error)
	// OnPool is the program on a goroutine pool. It is nil if the time goes to
	// channels, locks or timers, in which a pool has no part.
	OnPool func(p Pool, n int) uint64
}

// Demand lets a caller tell, without trying, that a scheduler cannot run a program.
type Demand struct {
	// LiveTasks bounds the tasks that have been spawned and have not ended.
	LiveTasks int
	// Blocked is the total time that tasks spend in waits that gmp is not told of.
	Blocked time.Duration
	// Nested reports that tasks wait for tasks that they spawn.
	Nested bool
}

// Operations are what a count is divided by, to compare one size with another.
type Operations struct {
	// Name is that of one operation.
	Name string
	// Count returns how many there are at size n.
	Count func(n int) int
}

// All returns every workload, in the order of the reports.
func All() []Workload {
	return []Workload{
		pingpong, sieve, spawn, skynet, forkjoin, blocking,
		submit(1), submit(8), pipeline, manyToMany, fourWaySelect, mutex,
		timerReset, sleepers, coarse, stages, affinity, pairs, nativeQuit, nativeFeed,
	}
}

// Named returns the workloads that have the given names, each once.
func Named(names ...string) ([]Workload, error) {
	var valid []string
	byName := map[string]Workload{}
	for _, w := range All() {
		valid = append(valid, w.Name)
		byName[w.Name] = w
	}
	var found []Workload
	seen := map[string]bool{}
	for _, name := range names {
		w, ok := byName[name]
		if !ok {
			return nil, fmt.Errorf("unknown workload %q: want one of %s", name, strings.Join(valid, ", "))
		}
		if !seen[name] {
			seen[name] = true
			found = append(found, w)
		}
	}
	return found, nil
}

// Scaled returns size times scale, kept between 1 and the largest int32.
func Scaled(size int, scale float64) int {
	return int(min(max(math.Round(float64(size)*scale), 1), math.MaxInt32))
}

// Checker returns a function that rejects every answer but the right one for
// size n. The right one is computed here, so that checking can be timed for free.
func (w Workload) Checker(n int) func(got uint64) error {
	want := w.Want(n)
	return func(got uint64) error {
		if got != want {
			return fmt.Errorf("wrong result at size %d: got %d, want %d", n, got, want)
		}
		return nil
	}
}

// asTask runs a program as a task, which is how all but the submitters start.
func asTask(program func(n int) uint64) func(*gmp.Runtime, int) (uint64, error) {
	return func(rt *gmp.Runtime, n int) (answer uint64, err error) {
		err = rt.Run(context.Background(), func() error {
			answer = program(n)
			return nil
		})
		return answer, err
	}
}

// describe returns a Describe that puts the size into format.
func describe(format string) func(int) string {
	return func(n int) string { return fmt.Sprintf(format, n) }
}

// fixedTasks returns the Demand of a program whose size does not change its number of tasks.
func fixedTasks(count int) func(int) Demand {
	return func(int) Demand { return Demand{LiveTasks: count} }
}

// each returns the Operations of a program that makes perSize of them for each unit of its size.
func each(name string, perSize int) Operations {
	return Operations{name, func(n int) int { return n * perSize }}
}

package modelcheck

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/gmp/gmp/internal/sim/explore"
)

// A Result describes a search that found no failure.
type Result struct {
	Schedules int
	Steps     int            // scheduling points in the longest race
	Outcomes  map[string]int // how many schedules returned each
}

// Check runs scenario under every schedule with at most the given number of
// preemptions, fewest first. At the first failure it returns an error that tells the
// schedule, and leaves that schedule's goroutines blocked. Calls must not overlap.
func Check(preemptions int, scenario func() (outcome string)) (result Result, err error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))   // spares each switch the waking of a thread
	defer debug.SetGCPercent(debug.SetGCPercent(800)) // the heap is tiny, and each schedule is all garbage
	var shared contention
	for bound := 0; bound <= preemptions && err == nil; {
		shared.adopt()
		if result, err = search(bound, &shared, scenario); !shared.grew {
			bound++
		}
	}
	return result, err
}

// search stops early if it finds that more operations must be scheduling points.
func search(bound int, shared *contention, scenario func() string) (Result, error) {
	result := Result{Outcomes: map[string]int{}}
	all := &explore.Exhaustive{Bound: bound}
	for more := true; more && !shared.grew; {
		r := &run{strategy: all, shared: shared}
		if r.play(scenario); r.failure != "" {
			script := &explore.Script{Turns: slices.Clone(r.schedule.Turns), Choices: all.Choices()}
			replay := &run{strategy: script, shared: shared, narrating: true}
			replay.play(scenario)
			return result, fmt.Errorf("%s\nwith %d preemptions:\n%s",
				r.failure, explore.Preemptions(script.Turns), strings.Join(replay.story, "\n"))
		}
		result.Schedules++
		result.Steps = max(result.Steps, r.schedule.Steps)
		result.Outcomes[r.outcome]++
		if more = all.Advance(); all.Unsteady {
			return result, errors.New("the scenario does not repeat itself under the same schedule")
		}
	}
	return result, nil
}

// Race explores the given threads, and any that [AwaitRace], until no thread can go
// on. The given ones must have ended by then, and none may be left in [Await].
// Before and after it, each thread just runs until it blocks.
func Race(threads ...func()) {
	r := active
	Settle()
	r.racing = true
	r.schedule.Begin(r.strategy, 0)
	r.schedule.Unsliced = true
	for _, f := range threads {
		r.start(f).mustEnd = true
	}
	Settle()
	for _, t := range r.blocked {
		if t.mustEnd || t.waitsFor != message {
			Failf("thread %d waits for ever for %s", t.ID, t.waitsFor)
		}
	}
}

// Settle waits until no other thread can go on. It is for the scenario's own thread.
func Settle() {
	r := active
	r.settling = true
	r.leave(r.current, "waits for the others")
}

// Await blocks the calling thread until done reports true. done may read only plain
// memory. what names it in a failure.
func Await(what string, done func() bool) { active.await(what, done) }

// AwaitRace blocks a thread that was started during the set-up until Race is called.
func AwaitRace() {
	r := active
	r.await("the race", func() bool { return r.racing })
	r.current.fresh = true
}

// OnPause has f called at each [Pause] for the rest of the schedule.
func OnPause(f func()) { active.onPause = f }

// UseClock gives [ReceiveWithin] its clock, in nanoseconds, for the rest of the schedule.
// now may read only plain memory.
func UseClock(now func() int64) { active.clock = now }

// Failf ends the search. Any thread may call it, and it does not return.
func Failf(format string, args ...any) {
	r := active
	r.failure = fmt.Sprintf(format, args...)
	r.narrate(r.current, "fails")
	close(r.done)
	select {}
}

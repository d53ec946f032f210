package harness

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gmp/gmp/internal/sim/trial"
)

// A coordinator explores one test.
type coordinator struct {
	*Settings
	t          *testing.T
	start      time.Time
	lastNote   time.Time
	isolation  isolation
	allowLeaks bool
	fair       result // of the first schedule
	passed     int    // schedules, in order from the first
	remarks    []string
}

// An isolation is how far apart schedules are kept. It is raised when a failure does not
// repeat in a fresh process.
type isolation uint8

const (
	batched  isolation = iota
	isolated           // one to a process
	serial             // and one process at a time
)

// An outcome is what a test is reported with.
type outcome struct {
	result
	summary string
}

// Coordinate explores t, and reports to it.
func (s *Settings) Coordinate(t *testing.T) {
	c := &coordinator{Settings: s, t: t, start: time.Now(), lastNote: time.Now(), allowLeaks: s.AllowLeaks}
	if s.Replay == "" {
		c.report(c.explore())
		return
	}
	token, err := trial.ParseToken(s.Replay)
	if err != nil || !token.IsFor(c.subject()) {
		say(t, "gmp: the replay token is not for this test")
		t.SkipNow()
	}
	r := c.do(t.Context(), job{Kind: replay, Token: s.Replay})
	c.report(outcome{r, fmt.Sprintf("%v, in a replay", r.Verdict)})
}

func (c *coordinator) explore() outcome {
	for {
		first, r := c.search()
		switch {
		case r.Verdict == trial.Skipped:
			return outcome{r, "skipped"}
		case r.Verdict == trial.Passed:
			return outcome{c.fair, "passed " + count(c.passed, "schedule")}
		}
		if o, settled := c.judge(first, r); settled {
			return o
		}
	}
}

// search goes on from the schedules that have passed. It returns the first job, in their
// order, that did not, and where that began. So what is found does not depend on timing.
func (c *coordinator) search() (first int, r result) {
	if c.passed == 0 {
		c.fair = c.do(c.t.Context(), c.nextJob(0))
		if c.fair.Verdict != trial.Passed {
			return 0, c.fair
		}
		c.passed = 1
	}
	ctx, cancel := context.WithCancel(c.t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	var queue []chan result
	for next := c.passed; ; queue = queue[1:] {
		for len(queue) < c.workers() && c.wantsMore(next) {
			j, done := c.nextJob(next), make(chan result, 1)
			running.Go(func() { done <- c.do(ctx, j) })
			queue, next = append(queue, done), next+j.Count
		}
		if len(queue) == 0 {
			return c.passed, result{}
		}
		if r := <-queue[0]; r.Verdict > trial.Skipped {
			return c.passed, r
		} else {
			c.passed += r.Schedules
		}
		c.progress()
	}
}

func (c *coordinator) workers() int {
	n, _ := strconv.Atoi(flagValue("parallel")) // GOMAXPROCS, unless it is set
	if c.isolation == serial {
		return 1
	}
	return max(n, 1)
}

func (c *coordinator) wantsMore(done int) bool {
	return done < cmp.Or(c.Schedules, math.MaxInt) && (c.For == 0 || time.Since(c.start) < c.For)
}

// A batch is long enough to be worth a process, and short enough to show progress.
// Batches start small, since only a process's first schedule sees package variables new.
const (
	batchSteps    = 500_000
	smallestBatch = 16
	largestBatch  = 8192
)

func (c *coordinator) nextJob(first int) job {
	j := job{Kind: search, First: first, Count: 1, Horizon: c.fair.Steps}
	if first == 0 {
		j.Horizon = 0
	}
	if c.isolation != batched {
		j.Kind = single
	} else if first > 0 {
		j.Count = min(max(first/2, smallestBatch), largestBatch, 1+batchSteps/max(c.fair.Steps, 1), cmp.Or(c.Schedules, math.MaxInt)-first)
	}
	if c.For > 0 {
		j.For = max(c.For-time.Since(c.start), time.Nanosecond)
	}
	return j
}

// judge decides what a job's failure means. If it settles nothing, the search is to be
// repeated from that job, with more isolation.
func (c *coordinator) judge(first int, found result) (o outcome, settled bool) {
	where := fmt.Sprint("in schedule ", first+found.Schedules)
	if found.Strategy != "" {
		where += " (" + found.Strategy + ")"
	}
	firstInProcess := c.isolation != batched || found.Schedules == 1 && !found.crashed
	switch {
	case found.Token == "" && found.Verdict == trial.Uncontrolled && firstInProcess:
		return c.unstaged(found.Detail), true
	case found.Verdict == trial.StepLimit && first == 0: // it may be long, or endless: only real time will tell
		return c.unstaged(fmt.Sprintf("it takes more than %d steps (--max-steps)", c.MaxSteps)), true
	case found.Token != "":
		r := c.do(c.t.Context(), job{Kind: replay, Token: found.Token})
		switch {
		case r.Verdict == trial.Uncontrolled:
			return c.unstaged(r.Detail), true
		case r.Outside != "" && r.Verdict > trial.Skipped:
			return c.unstaged(fmt.Sprintf("a schedule ended in %q, but %s", r.Verdict, r.Outside)), true
		case r.Verdict == trial.Leaked && !c.leaksAgain(found.Token):
			c.remarks = append(c.remarks, "leaks are not checked, since it starts a goroutine that a second run does not")
			c.isolation, c.allowLeaks = max(c.isolation, isolated), true
			return o, false
		case r.Token != "":
			return outcome{r, fmt.Sprintf("%v, %s", r.Verdict, where)}, true
		}
	}
	if c.isolation == serial {
		if !found.crashed {
			found.Detail = strings.TrimSpace(found.Detail + "\nThe same schedule went differently in another process, so there is no replay. " +
				"The test depends on something that a schedule does not decide.")
		}
		found.Token = ""
		return outcome{found, fmt.Sprintf("%v, %s", found.Verdict, where)}, true
	}
	c.isolation++
	return o, false
}

// leaksAgain tells goroutines that pile up from those that a package starts on first use.
func (c *coordinator) leaksAgain(token string) bool {
	r := c.do(c.t.Context(), job{Kind: recheck, Token: token})
	return r.Verdict == trial.Leaked || r.Instead == trial.Leaked
}

// unstagedRuns is how often a test runs in real time, unless it is to go on for a while.
const unstagedRuns = 3

func (c *coordinator) unstaged(why string) outcome {
	why, _, _ = strings.Cut(why, "\n")
	slow := time.AfterFunc(progressInterval, func() { c.note(Note{packagePath(), c.t.Name(), "running in real time: " + why, false}) })
	defer slow.Stop()
	limit := min(cmp.Or(c.Schedules, math.MaxInt), unstagedRuns)
	for runs := 1; ; runs++ {
		r := c.do(c.t.Context(), job{Kind: unstaged})
		switch {
		case r.Verdict == trial.Skipped:
			return outcome{r, "skipped"}
		case r.Verdict != trial.Passed:
			return outcome{r, fmt.Sprintf("UNCONTROLLED, no schedule explored; failed in run %d under random delays: %s", runs, why)}
		case runs >= limit && c.Schedules > 0 || !c.wantsMore(runs):
			return outcome{r, fmt.Sprintf("UNCONTROLLED, no schedule explored; passed %s under random delays: %s", count(runs, "run"), why)}
		}
	}
}

const progressInterval = 2 * time.Second

func (c *coordinator) progress() {
	if time.Since(c.lastNote) >= progressInterval {
		c.lastNote = time.Now()
		c.tell(fmt.Sprintf("%s so far, in %v", count(c.passed, "schedule"), time.Since(c.start).Round(time.Second)), false)
	}
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

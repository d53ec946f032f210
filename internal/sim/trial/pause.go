package trial

import (
	"fmt"
	"strings"
	"time"

	"github.com/gmp/gmp/internal/sched/timers"
	"github.com/gmp/gmp/internal/sim/explore"
	"github.com/gmp/gmp/internal/sim/stage"
)

// A Pause holds a task back, though it could run, while the clock moves on. The zero value holds none.
type Pause struct {
	Task, Step int // it comes before that task's step of this number, counted from 0
	For        time.Duration
}

// WithPause returns t with a pause of at most bound, in two cases of three. steps is how many each task took in the fair schedule.
func (t *Token) WithPause(bound time.Duration, steps []int) *Token {
	draws := uint64(0)
	below := func(n int) int {
		draws++
		return int(explore.Mix(t.plan.seed, ^draws) % uint64(n))
	}
	if bound == 0 || len(steps) == 0 || below(3) == 0 {
		return t
	}
	s, task := *t.Setting, below(len(steps))
	if below(2) == 0 { // or in proportion to its steps
		total := 0
		for _, n := range steps {
			total += n
		}
		at := below(max(total, 1))
		for task = 0; task < len(steps)-1 && at >= steps[task]; task++ {
			at -= steps[task]
		}
	}
	s.Pause = Pause{task + 1, below(max(steps[task], 1)), bound}
	if below(2) == 0 { // a shorter one may fail where the longest passes
		s.Pause.For = max(time.Duration(1+below(int(bound)))>>below(8), time.Microsecond)
	}
	return t.With(s)
}

// A held is a task that a Pause is holding.
type held struct {
	actor *stage.Actor
	until int64
	begun bool
}

// holds is asked as a task becomes runnable.
func (p *Process) holds(a *stage.Actor) bool {
	pause := p.setting.Pause
	if a.ID != pause.Task || p.taskSteps[a.ID-1] != pause.Step || p.held.begun || p.returned || p.run.failing.Load() {
		return false
	}
	if p.story != nil {
		p.story.notePause(a, pause.For, p.stage.Now())
	}
	p.held = held{a, timers.After(p.stage.Now(), int64(pause.For)), true}
	return true
}

// describeHeld says what the pause did, if it has begun.
func (p *Process) describeHeld() string {
	if !p.held.begun {
		return ""
	}
	s, pause := p.story, p.setting.Pause
	if s == nil {
		return fmt.Sprintf("task %d was held back for %v", pause.Task, pause.For)
	}
	s.settle()
	text := fmt.Sprintf("%s was held back for %v before it could %s", s.label(s.pause.task), pause.For, s.upcoming(s.pause.moment))
	return strings.TrimSuffix(text+" at "+brief(s.positionOf(*s.pause)), " at ")
}

// release lets the held task go, if it is time.
func (p *Process) release() {
	if h := &p.held; h.actor != nil && p.stage.Now() >= h.until {
		p.makeRunnable(h.actor)
		h.actor = nil
	}
}

// nextTimer is the stage's, or the end of the pause.
func (p *Process) nextTimer() int64 {
	if p.held.actor != nil {
		return min(p.stage.NextTimer(), p.held.until)
	}
	return p.stage.NextTimer()
}

// ShrinkPause returns a result that fails as r did, with no pause or else the shortest that can be found.
func (r *Result) ShrinkPause(execute func(*Token) Result) Result {
	best := *r
	r.Token.ShortenPause(func(shorter *Token) bool {
		again := execute(shorter)
		if again.outcome.failsLike(r.outcome) {
			best = again
		}
		return again.outcome.failsLike(r.outcome)
	})
	return best
}

// ShortenPause tries t with no pause, and then with shorter ones. The last for which stillFails is true is the shortest.
func (t *Token) ShortenPause(stillFails func(*Token) bool) {
	fails := func(d time.Duration) bool {
		s := *t.Setting
		if s.Pause.For = d; d == 0 {
			s.Pause = Pause{}
		}
		return stillFails(t.With(s))
	}
	const precision = 10 * time.Microsecond
	passes, failing := time.Duration(0), t.Setting.Pause.For
	if failing == 0 || fails(0) {
		return
	}
	for failing-passes > precision {
		if middle := ((passes + failing) / 2).Round(precision); middle == passes || middle == failing {
			break
		} else if fails(middle) {
			failing = middle
		} else {
			passes = middle
		}
	}
}

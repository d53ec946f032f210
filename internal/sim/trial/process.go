package trial

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sim/explore"
	"github.com/gmp/gmp/internal/sim/stage"
)

// A Process directs a lasting stage, on which a whole program runs: its initialization, its main
// function and its tests. The goroutine that made it calls its methods, or a task in its step.
type Process struct {
	director
	// Chores is called now and then between steps, and may add actors.
	Chores func()
	// BeforeFailure is called by the task that takes the last step of a Replay, if that was at a scheduling point, and by one that panics.
	BeforeFailure func()
	// PollingSteps is how many a test may take before it is held to its timeout in virtual time.
	PollingSteps int

	random   *rand.Rand // outside the tests
	timeIsUp atomic.Bool

	// The present schedule.
	cohort    *stage.Cohort // nil between tests
	setting   *Setting
	giveUpAt  time.Time // in real time, if it is not zero
	realTime  realTime
	returned  bool
	pausedAt  int  // the step, or 0
	coarse    bool // see jump
	atReturn  fingerprint
	cutShort  bool
	spent     int64 // by the latest step; see Spend
	hurriedBy int64
	progress  progress
	drain     drain
	held      held
}

// A Result is what came of one schedule of a Process.
type Result struct {
	Verdict      Verdict
	Site, Detail string
	Token        *Token // that was run, with the steps that it took
	Story        *Story // if it was narrated
	Cycle        bool   // that shows tasks that wait for each other's locks, though the verdict is not Deadlock
	Steps, Tasks int
	TaskSteps    []int
	Held         string // what its pause did, if it had one

	Returned bool   // the test has, as opposed to being stuck or having paused
	CutShort bool   // it was given up, with no verdict
	Hurried  bool   // the clock was sped up before it failed
	Left     string // what became of the tasks that outlived the test, if that is worth saying

	outcome  outcome
	atReturn fingerprint
}

// ReturnedLike reports whether two schedules took the same steps until the test returned.
func (r *Result) ReturnedLike(other *Result) bool { return r.atReturn == other.atReturn }

// Failed reports whether the verdict is a failure.
func (r *Result) Failed() bool { return r.Verdict >= Failed }

// NewProcess makes the caller the director of a stage whose clock starts as s says.
func NewProcess(s Setting, ownGoroutines bool, onIntrusion func(a *stage.Actor, what string)) *Process {
	p := &Process{random: rand.New(rand.NewPCG(s.Seed, 0))}
	p.open(ownGoroutines)
	p.stage.OnIntrusion = onIntrusion
	p.stage.SetTime(s.ProcessStart)
	choose, panicked := p.stage.Choose, p.stage.OnPanic
	p.stage.Choose = func(n int) int {
		if p.inTest() {
			return choose(n)
		}
		return p.random.IntN(n)
	}
	p.stage.OnPanic = func(v sched.Recovered) {
		// In a run that is only one of many, the clock goes further than it ever would for earlier tests' tasks.
		if p.stage.Current().ID != 0 || p.setting.MaxSteps == 0 {
			p.BeforeFailure()
			panicked(v)
		}
	}
	return p
}

// Stage returns p's. Anyone may call it.
func (p *Process) Stage() *stage.Stage { return p.stage }

// Run returns the present schedule.
func (p *Process) Run() *Run { return p.run }

// inTest reports whether the caller is in a test's schedule.
func (p *Process) inTest() bool {
	a := p.stage.Current()
	return p.cohort != nil && a != nil && a.ID != 0
}

// Rand returns the caller's source of random numbers.
func (p *Process) Rand() *rand.Rand {
	if p.inTest() {
		return p.run.Rand()
	}
	return p.random
}

// Spend makes the caller's step last longer.
func (p *Process) Spend(d time.Duration) { p.spent += int64(d) }

// Return says that the test has returned. Its task leaves the schedule.
func (p *Process) Return() {
	p.returned, p.atReturn = true, p.fingerprint
	p.stage.Dismiss()
}

// Pause says that the test is to wait for its turn, in Parallel. Its task leaves the schedule, which ends when the others are idle.
func (p *Process) Pause() {
	p.pausedAt = p.progress.steps + 1
	p.stage.Dismiss()
}

// Returned reports whether Return has been called in the present schedule.
func (p *Process) Returned() bool { return p.returned }

// Jumps returns how often the clock has, in the present schedule.
func (p *Process) Jumps() int { return p.progress.jumps }

// TimeIsUp ends the present schedule, and any later one, as a failure. Anyone may call it.
func (p *Process) TimeIsUp() { p.timeIsUp.Store(true) }

// In a test that was not written for exploration, a step may be one of millions under a timeout. So
// after a little drift, which lets short timers race with work, steps take what they would in Go.
const (
	processDrift    = int64(500 * time.Microsecond)
	processTick     = int64(25 * time.Nanosecond)
	pollingTick     = int64(500 * time.Nanosecond)
	processSpinning = 200_000
	longBusy        = 500_000 // steps with no wait for the clock, after which less counts as spinning
)

// mostPausedTasks is how many of the first may be chosen for a pause.
const mostPausedTasks = 1000

// crowd is explore.Schedule.Crowd.
const crowd = 256

// A Trial is how to run a schedule of a test.
type Trial struct {
	*Token
	Cohort     *stage.Cohort
	Aim        *Aim // to learn from it, if not nil
	Narrate    bool
	CountSteps bool          // for Result.TaskSteps
	Replay     bool          // it is known how many steps lead to the failure
	Within     time.Duration // of real time, after which it is cut short, if not zero
	// Shared is the objects that some task of an earlier run waits on. They are older than this
	// run, so whatever waits on one could yet be woken.
	Shared map[*sched.Object]bool
	// Start adds or adopts the first actor.
	Start func()
}

// Execute runs a schedule until the test has returned or paused, or Run.Stop. The tasks that it leaves go on offstage.
func (p *Process) Execute(t Trial) Result {
	how := runOptions{narrate: t.Narrate}
	if t.Replay {
		how.checkAt = t.fingerprint.steps
	}
	p.begin(t.plan, t.plan.strategyInParts(true), how)
	p.schedule.Salt(t.plan.salt)
	if p.aim = nil; t.Aim.watches() {
		p.aim = t.Aim
	}
	p.enter(t.Cohort, t.Setting, t.plan.tick)
	p.schedule.Forgetful = t.plan.method == scripted && len(t.plan.turns) == 0
	p.schedule.Crowd, p.drain.shared = crowd, t.Shared
	if t.Within > 0 {
		p.giveUpAt = time.Now().Add(t.Within)
	}
	t.Start()
	p.play(func() bool { return false })
	if p.aim != nil {
		p.aim.learn(t.Token, p.schedule.Turns)
		p.aim = nil
	}
	out := p.end()
	if p.drain.late && out.verdict != Leaked { // go test would most likely have ended by then
		out.verdict, out.site, out.detail = Passed, "", ""
	}
	token := *t.Token
	token.fingerprint = out.fingerprint
	r := Result{
		Verdict: out.verdict, Site: out.site, Detail: out.detail, Token: &token, Story: out.story, Cycle: out.refined() != out.verdict, Steps: out.steps, Tasks: p.joined,
		Returned: p.returned, CutShort: p.cutShort, Hurried: out.hurried || p.coarse && out.verdict <= Panicked, Left: p.drain.left, outcome: out, atReturn: p.atReturn,
	}
	if r.Held = p.describeHeld(); t.CountSteps {
		r.TaskSteps = slices.Clone(p.taskSteps[:min(p.joined, mostPausedTasks)])
	}
	p.stage.End()
	return r
}

// settlingSteps is how long tasks may go on computing before a test that is due is started beside them.
const settlingSteps = 10_000

// Interlude runs the tasks under the fair schedule, between tests, until due reports true.
func (p *Process) Interlude(s Setting, due func() bool) Result {
	p.begin(plan{}, new(explore.Script), runOptions{})
	s.MaxSteps = 0
	p.enter(nil, &s, processTick)
	p.schedule.Forgetful = true
	settling := 0
	p.play(func() bool {
		if !due() {
			return false
		}
		settling++
		return p.schedule.Runnable() == 0 || settling > settlingSteps
	})
	out := p.end()
	p.stage.End()
	return Result{Verdict: out.verdict, Site: out.site, Detail: out.detail}
}

func (p *Process) enter(c *stage.Cohort, s *Setting, tick int64) {
	p.cohort, p.setting, p.giveUpAt, p.realTime = c, s, time.Time{}, realTime{}
	p.returned, p.cutShort, p.coarse, p.pausedAt, p.spent, p.hurriedBy = false, false, false, 0, 0, 0
	p.progress, p.drain, p.held, p.withhold = progress{}, drain{}, held{}, nil
	if s.Pause.For > 0 && c != nil {
		p.withhold = p.holds
	}
	p.pace = pace{tick: tick, lateTick: processTick, maxDrift: processDrift, spinning: processSpinning, spinningAfter: math.MaxInt}
	p.stage.Begin(c)
}

// Shrink returns a token that fails as r did, with as few switches as can be found. execute runs one.
func (r *Result) Shrink(execute func(*Token) Result) *Token {
	token := *r.Token
	if token.plan.method != scripted {
		token.plan = shrink(token.plan, r.outcome, func(q plan) outcome {
			token.plan = q
			return execute(&token).outcome
		})
	}
	return &token
}

// play takes steps until the schedule is over.
func (p *Process) play(done func() bool) {
	s := p.stage
	for burst := offstageBurst; !p.panicked && !p.run.stopped; {
		s.Admit(0)
		busy := p.playOffstage(burst)
		if burst = offstageBurst; busy {
			burst = 1
		}
		p.release()
		if p.collectArrivals(); p.panicked || done() || p.isOver() {
			return
		}
		switch {
		case p.schedule.Runnable() > 0:
			if p.fingerprint.steps+1 == p.checkAt {
				s.BeforeStep = p.BeforeFailure
			}
			a := p.step()
			s.BeforeStep = nil
			if p.progress.note(a); s.HasArrivals() {
				p.schedule.Renew()
			}
			s.Settle(a, p.afterStep())
			p.noteCut()
		case (p.pausedAt > 0 || p.returned && p.setting.Leaks < FindLeaks) && p.held.actor == nil:
			return
		case busy && !p.InRealTime() && s.OffstageOnlyPolls():
			if !p.idleBesidePollers() {
				return
			}
		case busy:
			p.progress.note(nil)
			p.pace.quiet++
			s.Advance(p.afterStep())
		case !p.idle():
			return
		}
	}
}

// offstageBurst is how many steps offstage tasks may take at once, in no time. If that does not
// satisfy them, they take turns with the schedule.
const offstageBurst = 1000

// playOffstage reports whether it has used up all the steps that it was given.
func (p *Process) playOffstage(steps int) (busy bool) {
	for range steps {
		a := p.stage.NextOffstage()
		if a == nil {
			return false
		}
		p.stage.Step(a)
		p.stage.Settle(a, p.stage.Now())
		p.progress.offstage++
	}
	p.spent = 0
	return true
}

// lookRound does what is not worth doing at each step, and reports whether the schedule goes on.
func (p *Process) lookRound() bool {
	p.Chores()
	switch {
	case p.timeIsUp.Load() && !p.returned:
		p.conclude(TimedOut, "it is still running, and -timeout has passed")
	case p.timeIsUp.Load() || !p.giveUpAt.IsZero() && time.Now().After(p.giveUpAt):
		p.cutShort = true
	default:
		return true
	}
	return false
}

// conclude ends a schedule that cannot go on. An earlier failure may well be why.
func (p *Process) conclude(v Verdict, headline string, args ...any) {
	p.run.conclude(v, "", fmt.Sprintf(headline, args...)+"\n"+p.describeStuck(p.ownTasks(), v == Deadlock || v == Leaked))
}

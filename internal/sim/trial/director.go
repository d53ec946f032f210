package trial

import (
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/timers"
	"github.com/gmp/gmp/internal/sim/explore"
	"github.com/gmp/gmp/internal/sim/stage"
)

// A director executes plans on one stage.
type director struct {
	Options
	body  func(*Run)
	stage *stage.Stage

	schedule    explore.Schedule
	threads     []*explore.Thread // by actor
	joined      int               // how many of those are of this schedule
	alive       int
	run         *Run
	fingerprint fingerprint
	pace        pace
	panicked    bool
	story       *Story // if one is being written

	taskSteps   []int                   // by actor
	aim         *Aim                    // that is watching, if one is
	withhold    func(*stage.Actor) bool // may keep one from being runnable, if it is not nil
	sharedState sharedState
	cut         *outcome // the fingerprint and the turns, once the run has failed
	checkAt     int      // the step at which to take those instead, if not zero

	latest    atomic.Pointer[Run] // for the watchdog
	tried     atomic.Int64
	abandoned atomic.Bool // by the watchdog
}

// An outcome is what came of a plan.
type outcome struct {
	verdict     Verdict
	site        string
	detail      string
	logs        []string
	fingerprint fingerprint
	turns       []explore.Turn // unless it has failed, good only until the next plan is executed
	steps       int
	running     int
	story       *Story

	usedSharedState bool // it used an object that is older than it
	hurried         bool // before it failed, the clock was sped up to a timer
	liveGoroutines  bool // ordinary goroutines that it started were alive when it failed
}

// refined is the verdict in the light of the story: tasks that were left waiting
// for each other's locks are a deadlock, even if the test has returned or others run on.
func (p outcome) refined() Verdict {
	if (p.verdict == Leaked || p.verdict == StepLimit) && p.story != nil && p.story.cycle != nil {
		return Deadlock
	}
	return p.verdict
}

func (p outcome) failed() bool { return p.verdict >= Failed }

func (p outcome) failsLike(q outcome) bool { return p.verdict == q.verdict && p.site == q.site }

// blameOutside is for a failure after a wait for an ordinary runtime, which virtual time
// does not wait for: any timeout may have come first.
func (p outcome) blameOutside(site string) outcome {
	if p.verdict != Uncontrolled {
		p.detail = fmt.Sprintf("a schedule ended in %q\n%s", p.verdict, p.detail)
	}
	p.verdict, p.site = Uncontrolled, ""
	p.detail = fmt.Sprintf("%s\nAt %s it relied on a runtime, or a group, that was made outside the function, "+
		"which a schedule does not control. Make it afresh in the function.", strings.TrimSpace(p.detail), site)
	return p
}

// runOptions says how thoroughly to execute a plan.
type runOptions struct {
	narrate      bool
	awaitOutside bool // give the outside time to wake a task, before calling it stuck
	checkAt      int  // the step at which to take the fingerprint, if not at the failure
}

func (d *director) open(ownGoroutines bool) {
	d.stage = stage.New(ownGoroutines)
	d.stage.Choose = func(n int) int {
		c := d.schedule.Choose(n)
		d.fingerprint.mix(c)
		return c
	}
	d.stage.OnPanic = func(v sched.Recovered) {
		d.panicked = true
		d.run.Crash(DescribePanic(d.stage.Current(), v))
	}
}

// DescribePanic is called on the stack of a, which has panicked.
func DescribePanic(a *stage.Actor, v sched.Recovered) string {
	who := fmt.Sprint("task ", a.ID)
	if a.ID == 0 {
		who = "a goroutine that the test did not start"
	}
	return fmt.Sprintf("%s panicked: %v\n\n%s", who, v, userStack(string(debug.Stack())))
}

// begin starts a schedule that has no actor yet.
func (d *director) begin(p plan, strategy explore.Strategy, how runOptions) {
	d.run, d.fingerprint, d.panicked, d.story = &Run{seed: p.seed}, fingerprint{}, false, nil
	d.joined, d.alive, d.cut, d.checkAt = 0, 0, nil, how.checkAt
	d.stage.Locate = how.narrate || d.Locate
	if how.narrate {
		d.story, d.run.narrated = newStory(d.stage.Now()), d.stage
	}
	d.schedule.Begin(strategy, p.seed)
	d.latest.Store(d.run)
}

// end returns what has come of the schedule.
func (d *director) end() (out outcome) {
	if d.cut != nil {
		out = *d.cut
	} else {
		out.fingerprint, out.turns, out.hurried = d.fingerprint, d.schedule.Turns, d.pace.hurried
	}
	out.verdict, out.site, out.detail, out.logs = d.run.end()
	if out.failed() { // other plans are executed before it is shrunk
		out.turns = slices.Clone(out.turns)
	}
	out.steps, out.running, out.story = d.fingerprint.steps, d.alive, d.story
	return out
}

func (d *director) execute(p plan, strategy explore.Strategy, how runOptions) outcome {
	d.begin(p, strategy, how)
	s, run := d.stage, d.run
	d.pace = pace{tick: p.tick, lateTick: usualTick, maxDrift: maxDrift, spinning: max(usualSpinning, d.MaxSteps/10), spinningAfter: d.MaxSteps / 2}
	d.sharedState.begin()
	main := s.Add(func() { d.body(run) })
	for !d.panicked && !run.stopped && !(main.State == stage.Ended && d.AllowLeaks) && d.proceed(how) {
		a := d.step()
		s.Settle(a, d.pace.after(d.fingerprint.steps, s.Now(), s.NextTimer()))
		d.noteCut()
	}
	out := d.end()
	if in := s.Intrusion(); in != nil {
		out.verdict, out.site, out.detail = Uncontrolled, "", describeIntrusion(in)+"\n"+d.describeTasks(false)
	}
	if calls := s.AwaitedOutside(); calls != nil && out.failed() {
		out = out.blameOutside(Site(calls))
	}
	out.usedSharedState = d.sharedState.used
	out.liveGoroutines = how.awaitOutside && out.failed() && s.LiveGoroutines()
	if !d.Once {
		s.Clear()
	}
	return out
}

// noteCut follows a step. What comes after a failure is no part of its story, or of its token.
func (d *director) noteCut() {
	failing := d.run.failing.Load()
	if d.cut == nil && (d.fingerprint.steps == d.checkAt || d.checkAt == 0 && failing) {
		d.cut = &outcome{fingerprint: d.fingerprint, turns: slices.Clone(d.schedule.Turns), hurried: d.pace.hurried}
	}
	if d.story != nil && failing {
		d.story.cut(d.run.failure, d.stage.Actors())
	}
}

// proceed reports whether there is a step to take, moving the clock if need be.
func (d *director) proceed(how runOptions) bool {
	s := d.stage
	for d.collectArrivals(); d.schedule.Runnable() == 0; d.collectArrivals() {
		due := s.NextTimer()
		if d.alive == 0 {
			return false
		}
		if due == timers.Never {
			d.concludeStuck(how.awaitOutside)
			return false
		}
		s.Advance(max(due, s.Now()))
		d.pace.drift = 0
		if d.story != nil && !d.run.failing.Load() && s.Overtaken() {
			d.story.overran = true
		}
	}
	if d.fingerprint.steps >= d.MaxSteps {
		d.concludeEndless()
		return false
	}
	return s.Intrusion() == nil && !d.abandoned.Load()
}

func (d *director) collectArrivals() {
	for _, a := range d.stage.Arrivals() {
		if a.ID > len(d.threads) {
			d.threads = append(d.threads, new(explore.Thread))
		}
		if a.ID > d.joined {
			*d.threads[a.ID-1] = explore.Thread{ID: a.ID}
			d.joined, d.taskSteps = d.joined+1, append(d.taskSteps[:d.joined], 0)
			d.alive++
		}
		if !isLock(a.Op) {
			d.pace.noteProgress()
		}
		if d.story != nil {
			d.story.arrive(a, d.stage.Now())
		}
		d.ready(a)
	}
}

func (d *director) ready(a *stage.Actor) {
	if d.withhold == nil || !d.withhold(a) {
		d.makeRunnable(a)
	}
}

func (d *director) makeRunnable(a *stage.Actor) {
	t := d.threads[a.ID-1]
	t.Object, t.Yields = uint64(uintptr(unsafe.Pointer(a.Object))), a.Op == sched.OpYield // a keeps the address in use
	if a.Object != nil && !d.stage.Lasting() {
		d.sharedState.note(a.Op, a.Object.Rank())
	}
	d.schedule.Ready(t)
}

// step returns the actor that has taken it. Settle must follow.
func (d *director) step() *stage.Actor {
	s := d.stage
	a := s.Actors()[d.schedule.Next().ID-1]
	d.fingerprint.steps++
	d.fingerprint.mix(a.ID)
	d.fingerprint.mix(int(a.Op)<<8 | int(a.State))
	d.pace.step(a.ID, a.Op == sched.OpYield || a.Op == sched.OpNow, d.schedule.Runnable())
	id := a.ID
	if d.aim != nil {
		d.aim.note(a, d.taskSteps[id-1], d.fingerprint.steps-1)
	}
	d.taskSteps[id-1]++
	if d.story != nil {
		d.narrateStep(a)
	} else {
		s.Step(a)
	}
	a = s.Actors()[id-1] // another, if it has been dismissed
	switch a.State {
	case stage.AtPoint:
		d.ready(a)
	case stage.Waiting:
		delete(d.pace.pollers, a.ID)
	case stage.Ended:
		d.alive--
		d.pace.noteProgress()
	}
	return a
}

// narrateStep has a take the step that it has been picked for, and writes that down.
func (d *director) narrateStep(a *stage.Actor) {
	s, t, from, taken := d.stage, d.story.taskOf(a), a.State, a.Steps
	if turns := d.schedule.Turns; len(turns) > 1 && turns[len(turns)-1].Steps == 1 && turns[len(turns)-2].Preempted {
		d.story.notePreemption()
	}
	if s.Step(a); a.Steps == taken {
		d.story.recordCrash(t, s.Now())
	} else {
		d.story.record(t, a, from, s.Actors()[t.id-1].State, s.Now())
	}
}

// quietGrace is how long a stuck run waits for an outside timer that it cannot see.
const quietGrace = 250 * time.Millisecond

// concludeStuck is for when tasks are left, and nothing in the run can wake them.
func (d *director) concludeStuck(awaitOutside bool) {
	s := d.stage
	if d.run.Verdict() != Passed { // a task that fails or skips may well strand others
		return
	}
	for _, a := range s.Actors() {
		if a.State == stage.Waiting && (a.Op == sched.OpRead || a.Op == sched.OpWrite) {
			d.run.conclude(Uncontrolled, "", fmt.Sprintf("task %d waits for a real socket\n%s", a.ID, d.describeTasks(false)))
			return
		}
	}
	s.CheckContexts()
	if awaitOutside {
		grace := quietGrace
		if s.LiveGoroutines() {
			grace = max(grace, d.Watchdog)
		}
		for end := time.Now().Add(grace); s.Intrusion() == nil && time.Now().Before(end); s.CheckContexts() {
			time.Sleep(time.Millisecond)
		}
	}
	verdict, headline := Deadlock, "no task can run, and no timer is set"
	if s.Actors()[0].State == stage.Ended {
		verdict, headline = Leaked, fmt.Sprintf("the test has returned, leaving %s that nothing can wake", count(d.alive, "task"))
	}
	d.run.conclude(verdict, "", headline+"\n"+d.describeTasks(true))
}

func (d *director) concludeEndless() {
	if d.run.Verdict() != Passed {
		return
	}
	verdict, headline := StepLimit, "the test has not returned after %d steps: a livelock, or a test that needs a higher limit"
	if d.stage.Actors()[0].State == stage.Ended {
		verdict, headline = Leaked, "the test has returned, but tasks are still running after %d steps"
	}
	headline = fmt.Sprintf(headline, d.MaxSteps)
	tasks := d.describeTasks(false)
	if d.story != nil && d.story.cycle != nil {
		headline = "some tasks wait for each other's locks, while others run on"
	}
	d.run.conclude(verdict, "", headline+"\n"+tasks)
}

func (d *director) describeTasks(allStuck bool) string {
	text := d.describeStuck(d.stage.Actors(), allStuck)
	for group, jobs := range d.stage.Backlogs() {
		text += fmt.Sprintf("\n  group %q has %s waiting for a place under MaxActive", group, count(jobs, "job"))
	}
	return text
}

func describeIntrusion(in *stage.Intrusion) string {
	if in.Actor == 0 {
		return "a task " + in.What
	}
	return fmt.Sprintf("task %d %s", in.Actor, in.What)
}

package trial

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sim/stage"
)

// Which steps are told. Shrinking has left only the switches that the failure needs, so the story is those, what other
// tasks did meanwhile to the same objects, and the last things that led to the failure or to each block.

// An episode is one line of a story.
type episode struct {
	step int // that it is part of, or follows
	kind episodeKind
	task *task
	moment
	// These are for a pause.
	at    int64
	lasts time.Duration
}

// The kinds are in the order in which they follow each other within a step.
type episodeKind uint8

const (
	behind episodeKind = iota // it could have run before the failure, and did not
	did
	failed
	blocked
	ended
	preempted
	paused
)

// These are guessed.
const (
	fewSteps         = 10 // so many notable ones are all told
	mostSwitches     = 5  // the last
	mostMeanwhile    = 3  // steps of other tasks, for each switch
	stepsAhead       = 4  // of a task that was stopped, whose objects are those that matter to it
	mostStuckTold    = 6
	mostBehind       = 2
	mostClosings     = 2
	stepsNearFailure = 30      // of one task, in which it may have met something closed
	longestLookAhead = 1000    // steps
	longestLookBack  = 100_000 // steps
)

// waitsInIt reports whether the step's operation has had to wait.
func (st *step) waitsInIt() bool { return st.to == stage.Waiting && st.next == st.did }

// isNotable reports whether the step has done something that another task could notice, or has ended a wait.
func (st *step) isNotable() bool {
	switch {
	case st.from == stage.Unstarted || st.waitsInIt():
		return false
	case st.from == stage.Woken:
		return true
	case st.did.within() != "":
		return false
	case st.did.op == sched.OpSelect:
		return true
	case st.did.op == sched.OpWaitGroupAdd:
		return st.did.site.resolve().method != "Go" && st.did.site.resolve().method != "Add"
	}
	return st.did.object != nil && st.did.op != sched.OpCondWait && st.did.op != sched.OpEnd
}

func (st *step) touches(objects []*object) bool {
	if st.did.op == sched.OpSelect && st.chosen >= 0 && st.chosen < len(st.did.cases) && !st.waitsInIt() {
		return slices.Contains(objects, st.did.cases[st.chosen])
	}
	return slices.Contains(objects, st.did.object) || slices.ContainsFunc(st.did.cases, func(o *object) bool { return slices.Contains(objects, o) })
}

// A teller gathers the episodes of the steps that lead up to the failure.
type teller struct {
	*Story
	steps []step
	told  map[episode]bool
}

func (s *Story) chooseEpisodes() []episode {
	if len(s.steps) == 0 {
		return nil
	}
	c := teller{s, s.steps[:s.length()], map[episode]bool{}}
	c.tellAllIfFew()
	stuck, until := c.stuckToTell()
	c.tellPreemptions(until, stuck)
	if s.pause != nil && s.pause.step < len(c.steps) {
		c.tellSwitch(*s.pause)
	}
	if s.failure.task != 0 {
		c.tellFailure(s.tasks[s.failure.task-1])
	}
	for _, t := range stuck {
		c.tellStuck(t)
	}
	if s.tasks[0].atEnd.state == stage.Ended {
		c.tell(c.lastOf(s.tasks[0], len(c.steps), anyStep), ended)
	}
	return slices.SortedFunc(maps.Keys(c.told), func(a, b episode) int {
		return cmp.Or(cmp.Compare(a.step, b.step), cmp.Compare(a.kind, b.kind), cmp.Compare(a.task.id, b.task.id))
	})
}

// stuckToTell returns some of the tasks that are left, and the step by which they had stopped. If any are stuck
// for good, what tickers and the like have done since is no part of the story.
func (c *teller) stuckToTell() (stuck []*task, until int) {
	var stopped, others []*task
	end := c.steps[len(c.steps)-1].at
	for _, alike := range c.listed() {
		t := alike[0]
		i := max(c.lastOf(t, len(c.steps), anyStep), 0)
		fedByTicker := c.steps[i].at > end-(end-c.began)/10 && end-c.began >= int64(shortestLeak)
		if t.atEnd.state == stage.Waiting && !t.wakesItself && (!fedByTicker || !slices.ContainsFunc(c.stuck, (*task).goesOn)) {
			stopped = append(stopped, t)
		} else {
			others = append(others, t)
		}
	}
	if stopped == nil || c.endless && c.cycle == nil {
		return slices.Concat(c.cycle, others[:min(len(others), mostStuckTold)], stopped[:min(len(stopped), 1)]), len(c.steps)
	}
	stuck = slices.Concat(c.cycle, stopped[:min(len(stopped), mostStuckTold)])
	for _, t := range stuck {
		until = max(until, c.lastOf(t, len(c.steps), anyStep)+1)
	}
	if others == nil {
		until = len(c.steps)
	}
	return stuck, until
}

func (t *task) goesOn() bool { return t.atEnd.state != stage.Waiting || t.wakesItself }

// tellPreemptions tells them all, if they are few. Otherwise it tells the last before a given step that
// have let another task in first, or are of a task that is stuck or has failed.
func (c *teller) tellPreemptions(until int, stuck []*task) {
	few := c.Preemptions <= mostSwitches
	if few {
		until = len(c.steps)
	}
	for i, left := min(until, len(c.steps)-1)-1, mostSwitches; i >= 0 && left > 0; i-- {
		st := &c.steps[i]
		if t := c.tasks[st.task-1]; st.preempted && (few || c.isOvertaken(i) || slices.Contains(stuck, t) || t.id == c.failure.task) {
			c.tellSwitch(episode{step: i, kind: preempted, task: t, moment: moment{st.to, st.next}})
			left--
		}
	}
}

// isOvertaken reports whether another task got to the object of the user's code before which step i was preempted.
func (c *teller) isOvertaken(i int) bool {
	st := &c.steps[i]
	objects := st.next.operands()
	for j := i + 1; j < min(len(c.steps), i+longestLookAhead) && c.steps[j].task != st.task && objects != nil; j++ {
		if c.steps[j].touches(objects) && c.steps[j].isNotable() {
			return c.isOwn(c.where(st.next.site))
		}
	}
	return false
}

func anyStep(*step) bool { return true }

// last returns the latest step before another that is as wanted, or -1.
func (c *teller) last(before int, wanted func(*step) bool) int {
	for i := before - 1; i >= max(before-longestLookBack, 0); i-- {
		if wanted(&c.steps[i]) {
			return i
		}
	}
	return -1
}

func (c *teller) lastOf(t *task, before int, wanted func(*step) bool) int {
	for i := before - 1; i >= 0; i-- {
		if st := &c.steps[i]; st.task == t.id && wanted(st) {
			return i
		}
	}
	return -1
}

// tell does nothing for step -1.
func (c *teller) tell(i int, kind episodeKind) {
	if i < 0 {
		return
	}
	st := &c.steps[i]
	e := episode{step: i, kind: kind, task: c.tasks[st.task-1], moment: moment{stage.AtPoint, st.did}}
	switch {
	case kind != did && i == len(c.steps)-1 && c.failure.task != 0: // it came after the failure
		return
	case kind == blocked:
		e.moment = moment{stage.Waiting, st.next}
	case kind == ended:
		e.moment = moment{stage.Ended, noOperation}
	}
	c.told[e] = true
}

// tellTouch tells a step that has done something to an object, or begun to wait on it.
func (c *teller) tellTouch(i int) {
	if i >= 0 && c.steps[i].waitsInIt() {
		c.tell(i, blocked)
	} else {
		c.tell(i, did)
	}
}

func (c *teller) tellAllIfFew() {
	var notable []int
	for i := range c.steps {
		if st := &c.steps[i]; st.isNotable() || st.to == stage.Waiting && st.next != noOperation {
			if notable = append(notable, i); len(notable) > fewSteps {
				return
			}
		}
	}
	for _, i := range notable {
		if c.steps[i].isNotable() {
			c.tell(i, did)
		}
		if c.steps[i].to == stage.Waiting {
			c.tell(i, blocked)
		}
	}
}

// tellSwitch tells of a task that is stopped, and what came between its steps on either side.
func (c *teller) tellSwitch(e episode) {
	if c.told[e] = true; isStandard(c.position(e.task, e.moment).File) && !c.isOwn(c.position(e.task, e.moment)) {
		return // the rest would mean nothing to the user
	}
	near := e.operands()
	if before := c.lastOf(e.task, e.step+1, (*step).isNotable); before >= 0 {
		c.tell(before, did)
		near = append(near, c.steps[before].did.operands()...)
	}
	var further []*object
	resumed, ahead := len(c.steps), 0
	for i := e.step + 1; i < len(c.steps) && ahead < stepsAhead; i++ {
		if st := &c.steps[i]; st.task == e.task.id {
			resumed, ahead, further = min(resumed, i), ahead+1, append(further, st.did.operands()...)
		}
	}
	if !c.tellMeanwhile(e.step, resumed, near) && !c.tellMeanwhile(e.step, resumed, further) {
		if i := c.last(resumed, (*step).isNotable); i > e.step {
			c.tell(i, did)
		}
	}
	if resumed < len(c.steps) && (c.steps[resumed].isNotable() || c.steps[resumed].waitsInIt()) {
		c.tellTouch(resumed)
	}
}

// tellMeanwhile tells the last steps between two others that are on any of the objects, and reports whether there are any.
func (c *teller) tellMeanwhile(after, before int, objects []*object) bool {
	type line struct {
		task   int
		where  trace.Position
		op     sched.Op
		method string
	}
	var lines []line
	for i := before - 1; i > after && len(lines) < mostMeanwhile; i-- {
		st := &c.steps[i]
		if !st.touches(objects) || !st.isNotable() && !(st.waitsInIt() && isLock(st.did.op)) || isUnlock(st.did.op) {
			continue
		}
		if l := (line{st.task, c.where(st.did.site), st.did.op, st.did.site.resolve().method}); !slices.Contains(lines, l) {
			c.tellTouch(i)
			lines = append(lines, l)
		}
	}
	return lines != nil
}

// tellCause tells the step of another task that woke step i, or else the last on the same object. It returns that, or -1.
func (c *teller) tellCause(i int) (cause int) {
	st := &c.steps[i]
	if st.from != stage.Woken {
		objects := st.did.operands()
		cause = c.last(i, func(other *step) bool {
			return other.task != st.task && other.isNotable() && !isUnlock(other.did.op) && other.touches(objects)
		})
		c.tell(cause, did)
		return cause
	}
	wakes := func(a arrival) bool { return a.task == st.task }
	if j := c.last(i, func(other *step) bool { return slices.ContainsFunc(other.arrivals, wakes) }); j >= 0 {
		waker := &c.steps[j]
		if waker.arrivals[slices.IndexFunc(waker.arrivals, wakes)].cause == waker.task && waker.isNotable() {
			c.tell(j, did)
			return j
		}
	}
	return -1
}

// tellClosings tells of channels and sockets that another task had closed, when that of step i used them shortly before it.
func (c *teller) tellClosings(i int) {
	t, left := c.tasks[c.steps[i].task-1], mostClosings
	var told []int
	for n, before := 0, i+1; n < stepsNearFailure && left > 0; n++ {
		if before = c.lastOf(t, before, (*step).isNotable); before < 0 {
			return
		}
		closing := c.last(before, func(other *step) bool {
			closes := other.did.op == sched.OpClose || other.did.op == sched.OpHangUp
			return closes && other.task != t.id && other.isNotable() && c.steps[before].touches(other.did.operands())
		})
		if closing >= 0 && !slices.Contains(told, closing) && c.isOwn(c.where(c.steps[closing].did.site)) {
			c.tell(closing, did)
			c.tell(before, did)
			told, left = append(told, closing), left-1
		}
	}
}

// tellFailure tells the last thing that t did before it failed, and what last woke it.
func (c *teller) tellFailure(t *task) {
	last := len(c.steps) - 1
	c.told[episode{step: last, kind: failed, task: t, moment: t.atEnd}] = true
	if i := c.lastOf(t, last+1, func(st *step) bool { return st.isNotable() && !isUnlock(st.did.op) && !st.did.isPoll() }); i >= 0 {
		c.tell(i, did)
		c.tellCause(i)
	}
	c.tellClosings(last)
	if i := c.lastOf(t, last+1, func(st *step) bool { return st.isNotable() && st.from == stage.Woken && !isLock(st.did.op) }); i >= 0 {
		if c.tell(i, did); c.inside(c.steps[i].did.site) == "" {
			if waker := c.tellCause(i); waker >= 0 {
				c.tellClosings(waker)
			}
		}
	}
	left := mostBehind
	for _, u := range c.tasks {
		if left > 0 && u != t && c.isBehind(u) {
			c.told[episode{step: last, kind: behind, task: u, moment: u.atEnd}] = true
			left--
		}
	}
}

// isBehind reports whether t could have run before the failing step, in the user's code, and the story does not yet say so.
func (c *teller) isBehind(t *task) bool {
	if t.atEnd.state == stage.Waiting || t.atEnd.state == stage.Ended || t.stranded || !c.isOwn(c.position(t, t.atEnd)) {
		return false
	}
	for e := range c.told {
		if e.task == t && e.moment == t.atEnd {
			return false
		}
	}
	return !slices.ContainsFunc(c.steps[len(c.steps)-1].arrivals, func(a arrival) bool { return a.task == t.id })
}

// tellStuck tells how t came to be where it is left.
func (c *teller) tellStuck(t *task) {
	i := c.lastOf(t, len(c.steps), anyStep)
	if i < 0 {
		return
	} else if t.atEnd.state != stage.Waiting {
		if notable := c.lastOf(t, i+1, (*step).isNotable); notable >= 0 {
			i = notable
		}
		if c.steps[i].from != stage.Unstarted {
			c.tellTouch(i)
		}
		return
	}
	c.tell(i, blocked)
	if before := c.lastOf(t, i+1, (*step).isNotable); before >= 0 && c.steps[before].from == stage.Woken {
		c.tell(before, did)
	}
	for _, h := range t.wanted()[:min(len(t.wanted()), mostMeanwhile)] {
		if c.tell(h.step, did); h.task.atEnd.state == stage.Ended {
			c.tell(c.lastOf(h.task, len(c.steps), anyStep), ended)
		}
	}
	objects := t.atEnd.operands()
	j := c.last(len(c.steps), func(st *step) bool {
		return st.task != t.id && st.isNotable() && (st.touches(objects) || slices.ContainsFunc(st.did.cases, func(o *object) bool { return slices.Contains(objects, o) }))
	})
	if j >= 0 && !isLock(t.atEnd.op) {
		c.tell(j, did)
		c.tellCause(j)
	}
}

package trial

import (
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sim/stage"
)

// A Story is the steps of one schedule. It is written down raw, as they are taken. Only when it
// is told are stacks looked up, sources read, and episodes and names chosen.
type Story struct {
	Preemptions int

	began   int64
	initial []arrival // before the first step
	steps   []step
	failAt  int // how many of them lead up to the failure, or 0 for all
	failure failure
	pause   *episode
	overran bool // the clock jumped past a real deadline, before the failure

	tasks []*task // by ID, from 1
	sites
	objects

	// These are set by settle.
	settled  bool
	stuck    []*task // that the verdict is about, if it is about no one step
	endless  bool    // that is that some never stop
	cycle    []*task
	episodes []episode
}

func newStory(now int64) *Story { return &Story{began: now} }

// An operation is what a task does at a scheduling point, or waits in.
type operation struct {
	op     sched.Op
	object *object   // nil for none, or a nil channel
	cases  []*object // of a select that has been run; nil for one that can never be chosen, or is native
	site   *site
}

var noOperation = &operation{site: nowhere}

// operands returns all that o is on.
func (o *operation) operands() (all []*object) {
	for _, object := range append([]*object{o.object}, o.cases...) {
		if object != nil {
			all = append(all, object)
		}
	}
	return all
}

// A step does one operation, or goes on with one that has waited, and runs until the next.
type step struct {
	task      int
	from, to  stage.ActorState
	did, next *operation // the same if it has to wait in the first
	chosen    int        // the case, if it did a select
	at        int64
	renamed   string // the task's new name, if it had another before the step
	gaveUp    bool
	preempted bool      // before next
	arrivals  []arrival // during it, or before the following step
}

// An arrival is a task becoming runnable.
type arrival struct {
	task, cause int
	new         bool
	at          int64
}

// length is how many steps lead up to the failure.
func (s *Story) length() int {
	if s.failAt > 0 {
		return s.failAt
	}
	return len(s.steps)
}

// taskOf meets a, if it is new to the story.
func (s *Story) taskOf(a *stage.Actor) *task {
	for len(s.tasks) < a.ID {
		s.tasks = append(s.tasks, &task{id: len(s.tasks) + 1})
	}
	t := s.tasks[a.ID-1]
	if t.next == nil {
		t.origin, t.timed = s.site(a.StartedAt), a.Timer != nil
		if a.Fn != nil {
			t.entry = reflect.ValueOf(a.Fn).Pointer()
		}
		t.reach(s.operationOf(a))
		t.note(a)
		t.atEnd = moment{a.State, t.next}
	}
	return t
}

func (s *Story) operationOf(a *stage.Actor) *operation {
	o := &operation{op: a.Op, site: s.site(a.Calls)}
	if a.Target != nil {
		o.object = s.group(a.Target)
	} else if a.Object != nil {
		o.object = s.object(a.Object, use{o, 0})
	}
	if a.State == stage.Waiting {
		s.takeCases(o, a)
	}
	return o
}

// takeCases completes a select, whose cases are not known until its step.
func (s *Story) takeCases(o *operation, a *stage.Actor) {
	if o.op != sched.OpSelect || o.cases != nil {
		return
	}
	o.cases = make([]*object, len(a.Cases))
	for i, key := range a.Cases {
		if key != nil {
			o.cases[i] = s.object(key, use{o, i})
		}
	}
}

func (s *Story) arrive(a *stage.Actor, now int64) {
	list := &s.initial
	if n := len(s.steps); n > 0 {
		list = &s.steps[n-1].arrivals
	}
	*list = append(*list, arrival{a.ID, a.Cause, a.State == stage.Unstarted, now})
	if t := s.taskOf(a); len(s.steps) == s.length() {
		t.atEnd.state = a.State
	} else if a.State == stage.Unstarted {
		t.atEnd.state = stage.Ended // it is no part of the failure
	}
}

// notePreemption says that the latest step's task could have gone on.
func (s *Story) notePreemption() {
	if s.steps[len(s.steps)-1].preempted = true; s.failAt == 0 {
		s.Preemptions++
	}
}

// notePause says that a, which could run, is being held back.
func (s *Story) notePause(a *stage.Actor, d time.Duration, now int64) {
	t := s.taskOf(a)
	s.pause = &episode{step: len(s.steps) - 1, kind: paused, task: t, moment: moment{a.State, t.next}, at: now, lasts: d}
}

// record follows a step of t's actor, which has taken it from one state to another.
func (s *Story) record(t *task, a *stage.Actor, from, to stage.ActorState, now int64) {
	st := step{task: t.id, from: from, to: to, did: t.next, next: t.next, chosen: a.Chosen, at: now, gaveUp: a.GaveUp}
	if t.name != "" && a.Name != t.name {
		st.renamed = a.Name
	}
	s.takeCases(st.did, a)
	if t.note(a); to != stage.Ended && (to != stage.Waiting || a.Op != st.did.op || from == stage.Unstarted) {
		st.next = s.operationOf(a)
	} else if site := s.site(a.Calls); to == stage.Waiting && site != st.did.site { // as a socket's wait follows its call
		st.did = s.operationOf(a)
		st.next = st.did
	}
	t.reach(st.next)
	if s.steps = append(s.steps, st); s.failAt == 0 {
		t.atEnd = moment{to, st.next}
		s.trackLock(t, st)
	}
}

// recordCrash is for a step that t did not take, since its host has crashed.
func (s *Story) recordCrash(t *task, now int64) {
	s.steps = append(s.steps, step{task: t.id, from: stage.Woken, to: stage.Waiting, did: noOperation, next: noOperation, at: now})
}

func (s *Story) cut(f failure, actors []*stage.Actor) {
	if s.failAt == 0 {
		s.failAt, s.failure = len(s.steps), f
		s.noteStranded(actors)
	}
}

func (s *Story) noteStranded(actors []*stage.Actor) {
	for _, a := range actors {
		if a.ID <= len(s.tasks) {
			s.tasks[a.ID-1].stranded = a.Stranded()
		}
	}
}

// settle chooses what to tell, and the names for that. Nothing that is recorded later counts.
func (s *Story) settle() {
	if s.settled {
		return
	}
	s.settled = true
	s.placeFailure()
	s.episodes = s.chooseEpisodes()
	var told []*operation
	for _, e := range s.episodes {
		told = append(told, e.operation)
	}
	for _, alike := range s.listed() {
		told = append(told, alike[0].atEnd.operation)
	}
	s.chooseNames(told)
}

// Lines tells the first n steps up to the failure, for comparing with those of another run.
func (s *Story) Lines(n int) (lines []string) {
	for _, st := range s.steps[:min(n, s.length())] {
		text := s.action(st.did, numbered)
		switch st.from {
		case stage.Unstarted:
			text = "start"
		case stage.Woken:
			text = "resume " + text
		}
		switch st.to {
		case stage.Waiting:
			text += ", and block"
		case stage.Ended:
			text += ", and end"
		}
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf("task %d: %s at %s", st.task, text, brief(s.where(st.did.site))), " at "))
	}
	return lines
}

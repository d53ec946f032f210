package trial

import (
	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sim/stage"
)

// A failure is one that a task has had, in a run that is narrated. The zero value is for any other.
type failure struct {
	verdict Verdict
	task    int
	calls   []uintptr
	site    string // as the test's log has it
	message string // that the task logged in the same step
}

// An utterance is a message that has been logged.
type utterance struct {
	by      *stage.Actor
	step    int
	message string
}

// caller returns the actor whose step the caller is in, if r is narrated.
func (r *Run) caller() *stage.Actor {
	if r.narrated == nil || stage.Current() != r.narrated {
		return nil
	}
	return r.narrated.Current()
}

// Say tells of a message that the caller has logged, in case it goes on to fail.
func (r *Run) Say(message string) {
	if a := r.caller(); a != nil {
		r.said = utterance{a, a.Steps, message}
	}
}

func (r *Run) noteFailure(v Verdict, site string) {
	if a := r.caller(); a != nil && failureVerbs[v] != "" {
		r.failure = failure{verdict: v, task: a.ID, calls: Callers(), site: site}
		if r.said.by == a && r.said.step == a.Steps {
			r.failure.message = r.said.message
		}
	}
}

// placeFailure puts the task that has failed back where it did, since its step went on from there.
func (s *Story) placeFailure() {
	if f := &s.failure; f.task != 0 && s.steps[s.failAt-1].task == f.task {
		s.tasks[f.task-1].atEnd = moment{stage.AtPoint, &operation{site: s.site(f.calls)}}
	} else {
		f.task = 0
	}
}

// failurePosition goes by the log, which may know that a function is a helper.
func (s *Story) failurePosition() trace.Position {
	at := s.site(s.failure.calls)
	for _, p := range at.resolve().stack {
		if brief(p) == s.failure.site && s.isOwn(p) {
			return p
		}
	}
	return s.where(at)
}

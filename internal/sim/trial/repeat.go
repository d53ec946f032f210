package trial

import "github.com/gmp/gmp/internal/sched"

// A token is replayed in a new process. These are the checks that a failure owes
// nothing to chance, or to the schedules that ran before it in this one.

// A legacy notices channels and locks that outlive a schedule. If tasks were ended
// midway, such a one may still be held, or have them in its queue.
type legacy struct {
	floor uint64 // objects are ranked on first use, so older ones are below it
	used  bool
}

func (l *legacy) begin() { *l = legacy{floor: new(sched.Object).Rank()} }

func (l *legacy) note(op sched.Op, rank uint64) {
	l.used = l.used || rank < l.floor && op != sched.OpOnce
}

const legacyCause = "The test uses a channel or lock that outlives a schedule, and tasks that were ended " +
	"midway may have left it held or waited on. Make it afresh in the function."

// A history is what a search knows of the schedules that passed.
type history struct {
	opening plan // the first
	course  course
	unwound bool // some ended with tasks left
}

// A failure that depends on the order of a small map repeats by chance more often than not.
const (
	confirmRuns  = 30
	confirmSteps = 200_000
)

// doubt returns why p, which was last performed as told, might not replay, or "".
func (d *director) doubt(p plan, told performance, past history) string {
	if d.Hasty {
		return ""
	}
	if told.story.overran {
		return "On the way, virtual time overtook a context whose deadline is on the real clock. Use the test's WithTimeout."
	}
	if told.inherits && past.unwound {
		return legacyCause
	}
	for range min(confirmRuns, confirmSteps/max(told.steps, 1)) {
		if again := d.perform(p, p.strategy(), manner{}); !again.failsLike(told) || again.course != told.course {
			return "It did not do so every time. " + outsideCauses
		}
	}
	if past.course.steps > 0 && d.perform(past.opening, past.opening.strategy(), manner{}).course != past.course {
		return "The first schedule no longer takes the steps that it took, so a new process would differ. " + outsideCauses
	}
	return ""
}

package trial

import "github.com/gmp/gmp/internal/sched"

// A token is replayed in a new process. These are the checks that a failure owes
// nothing to chance, or to the schedules that ran before it in this one.

// A sharedState notices channels and locks that outlive a schedule. If tasks were ended
// midway, such a one may still be held, or have them in its queue.
type sharedState struct {
	floor uint64 // objects are ranked on first use, so older ones are below it
	used  bool
}

func (s *sharedState) begin() { *s = sharedState{floor: new(sched.Object).Rank()} }

func (s *sharedState) note(op sched.Op, rank uint64) {
	s.used = s.used || rank < s.floor && op != sched.OpOnce
}

const sharedStateCause = "The test uses a channel or lock that outlives a schedule, and tasks that were ended " +
	"midway may have left it held or waited on. Make it afresh in the function."

// A history is what a search knows of the schedules that passed.
type history struct {
	first       plan
	fingerprint fingerprint
	unwound     bool // some ended with tasks left
}

// A failure that depends on the order of a small map repeats by chance more often than not.
const (
	confirmRuns  = 30
	confirmSteps = 200_000
)

// whyNoReplay returns why p, whose last run was narrated, might not replay, or "".
func (d *director) whyNoReplay(p plan, narrated outcome, past history) string {
	if narrated.story.overran {
		return "On the way, virtual time overtook a context whose deadline is on the real clock. Use the test's WithTimeout."
	}
	if narrated.usedSharedState && past.unwound {
		return sharedStateCause
	}
	for range min(confirmRuns, confirmSteps/max(narrated.steps, 1)) {
		if again := d.execute(p, p.strategy(), runOptions{}); !again.failsLike(narrated) || again.fingerprint != narrated.fingerprint {
			return "It did not do so every time. " + outsideCauses
		}
	}
	if past.fingerprint.steps > 0 && d.execute(past.first, past.first.strategy(), runOptions{}).fingerprint != past.fingerprint {
		return "The first schedule no longer takes the steps that it took, so a new process would differ. " + outsideCauses
	}
	return ""
}

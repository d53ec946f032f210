package trial

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gmp/gmp/internal/sim/explore"
)

func (d *director) search() (r Report) {
	if d.Replay != nil {
		return d.replay()
	}
	var exhaustive *explore.Exhaustive
	if d.Exhaustive {
		exhaustive, r.Strategy = &explore.Exhaustive{Bound: d.Preemptions}, exhaustiveName(d.Preemptions)
	}
	start, horizon := time.Now(), d.Horizon
	var past history
	for n := d.First; ; n++ {
		p := nthPlan(d.Seed, n, horizon)
		strategy := p.strategy()
		if exhaustive != nil {
			p, strategy = nthPlan(d.Seed, 0, 0), exhaustive
		}
		out := d.execute(p, strategy, runOptions{awaitOutside: true, narrate: d.Narrate})
		r.Schedules, r.Steps = int(d.tried.Add(1)), r.Steps+out.steps
		if out.verdict != Passed || r.Schedules == 1 {
			r.Verdict, r.Detail, r.Logs = out.verdict, out.detail, out.logs
		}
		if d.Once {
			r.Story = out.story
		}
		if out.failed() {
			if exhaustive != nil {
				p.turns, p.choices = out.turns, exhaustive.Choices()
			} else {
				r.Strategy = methodNames[p.method]
			}
			d.explain(&r, p, out, past)
			return r
		}
		past.unwound = past.unwound || out.running > 0
		if r.Schedules == 1 {
			past.first, past.fingerprint = p, out.fingerprint
			if exhaustive != nil {
				past.first.turns, past.first.choices = slices.Clone(out.turns), exhaustive.Choices()
			}
		}
		if exhaustive != nil {
			r.Complete = !exhaustive.Advance()
			if exhaustive.Unsteady {
				r.Verdict, r.Complete = Uncontrolled, false
				r.Detail = "the same schedule took different steps when it was run again. " + outsideCauses
				return r
			}
		}
		timeUp := d.For > 0 && time.Since(start) >= d.For
		if r.Complete || r.Verdict == Skipped || r.Schedules == d.Schedules || timeUp || d.abandoned.Load() {
			return r
		}
		horizon = (horizon*7 + out.steps + 7) / 8
		if r.Schedules == 1 {
			horizon = out.steps
		}
	}
}

const replayName = "replay"

const outsideCauses = "The test depends on something that a schedule does not decide: " +
	"a package variable, the order of a map, the real clock, or an ordinary goroutine."

// Shrinking is bounded in steps, and not in time, so that it is repeatable too.
const (
	shrinkRuns  = 2000
	shrinkSteps = 5_000_000
	// A plan that needs more turns than this is given by its seed.
	maxScriptTurns = 200
)

// explain completes the report of a plan that has failed.
func (d *director) explain(r *Report, p plan, first outcome, past history) {
	if first.verdict == Uncontrolled {
		return
	}
	r.Token = &Token{subject: subjectHash(d.Subject), plan: p, fingerprint: first.fingerprint}
	if d.Once {
		r.Verdict = first.refined()
		return
	}
	again, causes := d.execute(p, p.strategy(), runOptions{}), outsideCauses
	tainted := again.usedSharedState && (first.running > 0 || past.unwound)
	if tainted {
		causes = sharedStateCause
	}
	if !again.failsLike(first) || again.fingerprint != first.fingerprint {
		r.Verdict = Uncontrolled
		r.Detail = fmt.Sprintf("a schedule ended in %q, but went differently when it was run again. %s\n%s",
			first.verdict, causes, first.detail)
		return
	}
	small := p
	if !tainted { // or it might shrink to a failure that the tries themselves have caused
		small = shrink(p, first, func(q plan) outcome {
			if d.abandoned.Load() {
				return outcome{}
			}
			return d.execute(q, q.strategy(), runOptions{})
		})
	}
	narrated := d.execute(small, small.strategy(), runOptions{narrate: true})
	if !narrated.failsLike(first) { // the shrinking met something unrepeatable
		small, narrated = p, d.execute(p, p.strategy(), runOptions{narrate: true})
	}
	if !narrated.failsLike(first) || tainted && narrated.fingerprint != first.fingerprint {
		r.Verdict = Uncontrolled
		r.Detail = fmt.Sprintf("a schedule ended in %q twice, but not a third time. %s\n%s", first.verdict, causes, first.detail)
		return
	}
	if why := d.whyNoReplay(small, narrated, past); why != "" {
		r.Verdict, r.Logs = Uncontrolled, append([]string{narrated.story.WithHeading()}, narrated.logs...)
		r.Detail = strings.TrimSpace(fmt.Sprintf("%s\nThose steps ended in %q. %s", narrated.detail, narrated.refined(), why))
		return
	}
	r.Verdict, r.Detail, r.Logs, r.Story = narrated.refined(), narrated.detail, narrated.logs, narrated.story
	r.Token.plan, r.Token.fingerprint = small, narrated.fingerprint
	if narrated.hurried && narrated.verdict <= Panicked {
		r.Detail = strings.TrimSpace(r.Detail + "\nThe tasks seemed to be spinning, so the clock was sped up until a timer fired. " +
			"If they were at work, raise the step limit.")
	}
	if first.liveGoroutines {
		r.Detail = strings.TrimSpace(r.Detail + "\nThe test started ordinary goroutines that were still alive. A schedule does not control them.")
	}
}

func shrink(p plan, failure outcome, execute func(plan) outcome) plan {
	best, fewest := p, explore.Preemptions(failure.turns) // of the plans that are short enough for a token
	try := func(turns []explore.Turn) ([]explore.Turn, bool) {
		out := execute(p.scriptedAs(turns))
		same := out.failsLike(failure)
		if same && len(turns) <= maxScriptTurns && explore.Preemptions(out.turns) < fewest {
			best, fewest = p.scriptedAs(slices.Clone(turns)), explore.Preemptions(out.turns)
		}
		return out.turns, same
	}
	turns := explore.Shrink(failure.turns, min(shrinkRuns, shrinkSteps/max(failure.steps, 1)), try)
	// The fair schedule may take the last of them unasked.
	for keep := 0; keep <= min(len(turns), maxScriptTurns); keep += 1 + keep/4 {
		if taken, same := try(turns[:keep]); same && slices.Equal(taken, turns) {
			return p.scriptedAs(turns[:keep])
		}
	}
	if len(turns) > maxScriptTurns {
		return best
	}
	return p.scriptedAs(turns)
}

func (d *director) replay() Report {
	token := d.Replay
	out := d.execute(token.plan, token.plan.strategy(), runOptions{narrate: true, awaitOutside: true, checkAt: token.fingerprint.steps})
	r := Report{Verdict: out.refined(), Schedules: 1, Steps: out.steps, Strategy: replayName, Detail: out.detail, Logs: out.logs}
	switch {
	case out.verdict == Uncontrolled:
	case out.fingerprint != token.fingerprint:
		r.Verdict = Diverged
		r.Detail = DescribeDivergence(out.verdict)
	case out.failed():
		r.Story, r.Token = out.story, token
	default:
		r.Story = out.story
	}
	return r
}

// DescribeDivergence is the detail of a replay that took other steps than its token says, and ended as it did.
func DescribeDivergence(instead Verdict) string {
	return fmt.Sprintf("the code does not take the steps that it took when the token was made, "+
		"so this replay says nothing of that failure. The steps that it took instead ended in %q.", instead)
}

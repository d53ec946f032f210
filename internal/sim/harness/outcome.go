package harness

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gmp/gmp/internal/sim/trial"
)

// An outcome is what came of a test's first run.
type outcome struct {
	Verdict      trial.Verdict
	Site, Detail string
	Token        string
	Clean        bool // see the package's comment
	Fatal        bool // the test has not returned
	Hurried      bool
	Cycle        bool        // see trial.Result
	Outside      string      // how the outside took part, if it did
	Distorted    string      // what the test did that translation distorts, if anything
	Held         string      // see trial.Result
	Kernel       *kernelNeed // that may be why it failed

	Story string   // these three only if it was narrated
	Steps []string // see trial.Story.Lines
	Trace *trial.Trace

	crashed bool // the worker died, so Token does not know the steps
}

func (o *outcome) failed() bool { return o.Verdict >= trial.Failed }

// told is the verdict that is reported. Only a narrated run knows of a cycle, so runs are compared without it.
func (o *outcome) told() trial.Verdict {
	if o.Cycle {
		return trial.Deadlock
	}
	return o.Verdict
}

func (o *outcome) failsLike(other *outcome) bool {
	return o.Verdict == other.Verdict && o.Site == other.Site
}

// distortion returns one that may be why a has ended as it did, and the subtest that it was in.
func (a *attempt) distortion(v trial.Verdict) (subtest, what string) {
	for _, name := range slices.Sorted(maps.Keys(a.subtests.distortions)) {
		if v != trial.Failed || isWithin(name, a.failedIn) || isWithin(a.failedIn, name) {
			return name, a.subtests.distortions[name]
		}
	}
	return "", ""
}

func (w *Worker) describe(a *attempt, r trial.Result) outcome {
	o := outcome{
		Verdict: r.Verdict, Site: r.Site, Detail: r.Detail, Token: r.Token.String(), Hurried: r.Hurried, Cycle: r.Cycle, Held: r.Held,
		Outside: a.subtests.outside(),
	}
	if _, what := a.distortion(r.Verdict); r.Verdict != trial.Leaked {
		o.Distorted = cmp.Or(what, w.contacted)
	}
	if r.Failed() {
		o.Detail, o.Kernel = strings.TrimSpace(o.Detail+"\n"+a.onTheWay), w.suspectedNeed(a)
	}
	if r.Story != nil {
		o.Story, o.Steps = r.Story.WithHeading(), r.Story.Lines(mostCompared)
	}
	if r.Story != nil && w.Trace != "" {
		o.Trace = r.Story.Trace(a.test.Name(), o.told(), o.Detail, w.Network.Messages())
	}
	return o
}

// Logs says what the caller is about to log for t, in case that is a failure's message.
func (w *Worker) Logs(t Test, message string) {
	if w.running(t) != nil {
		w.Run().Say(message)
	}
}

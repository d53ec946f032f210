package harness

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/gmp/gmp/internal/sim/network"
	"github.com/gmp/gmp/internal/sim/stage"
	"github.com/gmp/gmp/internal/sim/trial"
)

// Which sockets are in memory. That is decided for each as it is made. If one turns out to be needed in the
// kernel, its test's run is given up, and the supervisor has it run again.

// A kernelNeed is why a test, or a subtest, must have the real network.
type kernelNeed struct {
	Subtest, Why string
	Everywhere   bool // so must every test, and TestMain
}

// world is a Worker as its network sees it.
type world struct{ *Worker }

func (w world) Unsteady() bool {
	return w.current != nil && w.current.setting.Unsteady && w.stage.Current().ID != 0
}

func (w world) Note(what string) {
	if w.current != nil && w.Run().Verdict() == trial.Passed {
		w.current.onTheWay = fmt.Sprintf("On the way, at %s, %s.", trial.ProgramSite(trial.Callers()), what)
	}
}

func (w world) Random(n int) int { return w.Rand().IntN(n) }

func (w world) NeedsKernel(why string) { w.Worker.NeedsKernel(why) }

// InMemory reports whether the caller's next socket is to be.
func (w *Worker) InMemory(local, remote network.End) bool {
	inMemory, why := w.Network.Place(local, remote)
	if inMemory {
		return true
	}
	switch {
	case why != "":
	case w.RealNetwork:
		why = "has the real network, as --real-network asks"
	case w.Job.Kernel != "":
		why = "has the real network, since code outside it " + w.Job.Kernel
	case w.current != nil:
		for _, need := range w.current.kernel {
			if isWithin(w.stage.Current().Test, need.Subtest) {
				why = "has the real network, since it " + need.Why
			}
		}
	}
	if why == "" && !w.isOutside() {
		return true
	}
	w.Network.NoteKernelSocket()
	w.stage.Intrude(cmp.Or(why, "opens a socket"))
	return false
}

// isOutside reports whether the caller's test has already dealt with the outside.
func (w *Worker) isOutside() bool {
	if w.current == nil {
		return w.InRealTime()
	}
	return slices.ContainsFunc(w.current.subtests.intruded(), func(name string) bool { return isWithin(w.stage.Current().Test, name) })
}

// NeedsKernel is for a task that has asked of a socket in memory what it cannot do. It does not return.
func (w *Worker) NeedsKernel(why string) {
	w.needKernel(kernelNeed{Subtest: w.stage.Current().Test, Why: why})
}

func (w *Worker) needKernel(need kernelNeed) {
	a := w.current
	if a == nil {
		w.emit(event{Kernel: need.Why})
		os.Exit(2)
	}
	// The socket may be that of another subtest, or of no test. Then the same need comes up again.
	for _, earlier := range a.kernel {
		if isWithin(need.Subtest, earlier.Subtest) {
			need.Subtest, need.Everywhere = "", earlier.Subtest == ""
		}
	}
	a.need = &need
	w.Run().GiveUp("it " + need.Why)
	w.Crash("")
}

// StartsProcess comes before the caller does. That may be meant to reach a server of the test's.
func (w *Worker) StartsProcess() {
	for cohort, subtest := range w.Network.Servers {
		switch caller := w.stage.Current(); {
		case w.current == nil && cohort == nil:
			w.NeedsKernel("starts a subprocess")
		case w.current != nil && cohort == w.current.cohort && (isWithin(caller.Test, subtest) || isWithin(subtest, caller.Test)):
			w.needKernel(kernelNeed{Subtest: min(subtest, caller.Test), Why: "starts a subprocess"})
		}
	}
}

// UsesDescriptor says that the caller has been given a stand-in for that of a socket in memory.
func (w *Worker) UsesDescriptor() {
	if w.current != nil {
		w.current.usedDescriptor = true
	}
}

// suspectedNeed returns one that may be why a has failed, or nil.
func (w *Worker) suspectedNeed(a *attempt) *kernelNeed {
	if a.need != nil {
		return a.need
	}
	if a.usedDescriptor && len(a.kernel) == 0 {
		return &kernelNeed{Why: "uses a socket's descriptor"}
	}
	if a.subtests.outside() == "" {
		return nil
	}
	for cohort := range w.Network.Servers {
		if cohort != a.cohort && w.Job.Kernel == "" {
			return &kernelNeed{Why: "listens for something outside", Everywhere: true}
		}
	}
	return nil
}

// release closes what a run whose tasks have been ended has left open.
func (w *Worker) release(c *stage.Cohort) {
	w.Network.Forget(c)
	w.Network.EndCluster()
}

package measure

import (
	"errors"
	"fmt"
	"io"
	"runtime"

	"github.com/gmp/gmp/internal/workload"
)

// Trace runs the first cell of a plan once, checks its result, and writes its
// trace to out.
func Trace(plan Plan, out io.Writer) error {
	w, policy, procs := plan.Workloads[0], plan.Policies[0], plan.Procs[0]
	n := workload.Scaled(w.Size, plan.Scale)
	if reason := reasonToSkip(policy, w.Demand(n)); reason != "" {
		return fmt.Errorf("%s cannot run under %v: %s", w.Name, policy, reason)
	}
	rt, err := NewRuntime(plan.config(policy, procs))
	if err != nil {
		return err
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(procs))
	contender := OnGMP(policy.String(), rt, w, n)
	stop, err := rt.StartTrace(out)
	if err != nil {
		return errors.Join(err, Shutdown(rt))
	}
	return errors.Join(contender.Run(), stop(), Shutdown(rt))
}

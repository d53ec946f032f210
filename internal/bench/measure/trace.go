package measure

import (
	"errors"
	"fmt"
	"io"
	"runtime"

	"github.com/gmp/gmp/internal/bench/workload"
)

// Tracer returns a function that runs the first cell of a plan once, checks its
// result, and writes its trace. It refuses a cell before any file is made for it.
func Tracer(plan Plan) (func(io.Writer) error, error) {
	w, policy, procs := plan.Workloads[0], plan.Policies[0], plan.Procs[0]
	n := workload.Scaled(w.Size, plan.Scale)
	if reason := reasonToSkip(policy, w.Demand(n)); reason != "" {
		return nil, fmt.Errorf("%s cannot run under %v: %s", w.Name, policy, reason)
	}
	return func(out io.Writer) error {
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
	}, nil
}

package measure

import (
	"fmt"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/bench/workload"
	"github.com/gmp/gmp/internal/sched"
)

// longestSerialWait is the most blocking that is worth sitting through on one thread.
const longestSerialWait = 5 * time.Second

// reasonToSkip says why policy cannot meet a demand, or returns "" if it can.
func reasonToSkip(policy gmp.Policy, d workload.Demand) string {
	switch {
	case policy == gmp.KernelThreads && d.LiveTasks > sched.DefaultMaxMachines:
		return fmt.Sprintf("up to %d live tasks would each need a thread, and the limit is %d", d.LiveTasks, sched.DefaultMaxMachines)
	case policy == gmp.UserThreads && d.Blocked > longestSerialWait:
		return fmt.Sprintf("its one thread would sit through every blocking call in turn, for %s", formatDuration(d.Blocked))
	}
	return ""
}

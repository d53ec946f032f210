package facade

import (
	"os"

	"github.com/gmp/gmp/internal/sched"
)

// OsExit is os.Exit.
func OsExit(code int) {
	if s := currentSchedule(); s != nil && runSeed != "" {
		seededExitCode = code
		s.run.Stop()
		sched.Enter(sched.OpBlock, nil)
	}
	endTrace()
	os.Exit(code)
}

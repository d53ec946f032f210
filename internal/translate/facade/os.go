package facade

import (
	"os"

	"github.com/gmp/gmp/internal/sched"
)

// OsExit is os.Exit.
func OsExit(code int) {
	if runSeed != "" && currentStage() != nil {
		seededExitCode = code
		seededRun.Stop()
		sched.Enter(sched.OpBlock, nil)
	}
	endTrace()
	os.Exit(code)
}

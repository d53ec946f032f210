package facade

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gmp/gmp"
)

// scheduler is the program's runtime, made on first use.
var scheduler = sync.OnceValue(func() *gmp.Runtime {
	rt, err := gmp.New(gmp.Config{StallAfter: -1}) // a long call into the standard library is no fault
	exitOn(err)
	if traceFile != "" {
		file, err := os.Create(traceFile)
		exitOn(err)
		stop, err := rt.StartTrace(file)
		exitOn(err)
		stopTrace.Store(&stop)
	}
	return rt
})

var (
	traceFile = takeEnv("GMPTRACE")
	stopTrace atomic.Pointer[func() error]
)

// takeEnv reads a variable that is not meant for the program's own subprocesses.
func takeEnv(name string) string {
	defer os.Unsetenv(name)
	return os.Getenv(name)
}

func exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "gmp:", strings.TrimPrefix(err.Error(), "gmp: "))
		os.Exit(2)
	}
}

func endTrace() {
	if stop := stopTrace.Load(); stop != nil {
		exitOn((*stop)())
	}
}

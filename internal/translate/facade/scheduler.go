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
	made := make(chan *gmp.Runtime)
	go func() { // and not the caller: on a stage, that would get the schedule's own
		defer func() {
			if err, ok := recover().(error); ok {
				exitOn(err)
			}
		}()
		made <- gmp.Default()
	}()
	rt := <-made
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

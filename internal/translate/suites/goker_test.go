package suites

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// The kernels write a profile that exists only under an experiment, so an empty one stands in.
const kernelTests = `package main

import (
	"runtime/pprof"
	"testing"
)

func init() {
	if pprof.Lookup("goroutineleak") == nil {
		pprof.NewProfile("goroutineleak")
	}
}
`

var (
	registration  = regexp.MustCompile(`register\("(\w+)"`)
	finding       = regexp.MustCompile(`gmp: (deadlock|leaked tasks), in schedule (\d+)`)
	replayCommand = regexp.MustCompile(`gmp (test --replay .*)`)
)

func TestDeadlockKernels(t *testing.T) {
	s := begin(t, "goker")
	dir, tests := t.TempDir(), kernelTests
	var names []string
	files, err := filepath.Glob(filepath.Join(s.goroot, "src/runtime/testdata/testgoroutineleakprofile/goker/*.go"))
	s.check(err)
	for _, file := range files {
		s.check(os.Symlink(file, filepath.Join(dir, filepath.Base(file))))
		for _, match := range registration.FindAllStringSubmatch(s.read(file), -1) {
			names = append(names, "Test"+match[1])
			tests += fmt.Sprintf("\nfunc Test%s(*testing.T) { cmds[%[1]q]() }\n", match[1])
		}
	}
	s.check(os.WriteFile(filepath.Join(dir, "kernels_test.go"), []byte(tests), 0o666))
	s.must(dir, "go", "mod", "init", "goker")
	s.must(dir, s.gmp, "test", "-run", "^$") // which compiles it

	// Each has a process of its own: some leave a thousand goroutines that loop for ever.
	var slowest time.Duration
	for _, name := range names {
		began := time.Now()
		r := s.gmpTest(dir, "--for", "8s", "-timeout", "30s", "-run", "^"+name+"$")[0]
		took := time.Since(began).Round(10 * time.Millisecond)
		found, command := finding.FindStringSubmatch(r.output), replayCommand.FindStringSubmatch(r.output)
		if found == nil || command == nil {
			s.tally(name, r.output)
		} else if again, _ := s.run(dir, "sh", "-c", `"$0" `+command[1], s.gmp); !strings.Contains(again, found[1]+", in a replay") {
			s.tally(name, "the replay differs:\n"+again)
		} else {
			s.tally(name, "")
			slowest = max(slowest, took)
			t.Logf("%s: %s, in schedule %s, after %v", name, found[1], found[2], took)
		}
	}
	t.Log("the slowest took", slowest)
}

package suites

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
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
	files, err := filepath.Glob(filepath.Join(s.goroot, "src/runtime/testdata/testgoroutineleakprofile/goker/*.go"))
	s.check(err)
	for _, file := range files {
		s.check(os.Symlink(file, filepath.Join(dir, filepath.Base(file))))
		for _, match := range registration.FindAllStringSubmatch(s.read(file), -1) {
			tests += fmt.Sprintf("\nfunc Test%s(*testing.T) { cmds[%[1]q]() }\n", match[1])
		}
	}
	s.check(os.WriteFile(filepath.Join(dir, "kernels_test.go"), []byte(tests), 0o666))
	s.must(dir, "go", "mod", "init", "goker")

	var mu sync.Mutex
	var schedules []int
	each(s.gmpTest(dir, "--for", "8s"), func(r testResult) {
		found, token := finding.FindStringSubmatch(r.output), replayCommand.FindStringSubmatch(r.output)
		if found == nil || token == nil {
			s.tally(r.name, r.output)
			return
		}
		if again, _ := s.run(dir, "sh", "-c", `"$0" `+token[1], s.gmp); !strings.Contains(again, found[1]+", in a replay") {
			s.tally(r.name, "the replay differs:\n"+again)
			return
		}
		s.tally(r.name, "")
		t.Logf("%s: %s, in schedule %s", r.name, found[1], found[2])
		n, _ := strconv.Atoi(found[2])
		mu.Lock()
		defer mu.Unlock()
		schedules = append(schedules, n)
	})
	if s.passed < 60 {
		t.Fatal("60 must be found and replayed")
	}
	slices.Sort(schedules)
	t.Log("schedules to the first failure:", schedules)
}

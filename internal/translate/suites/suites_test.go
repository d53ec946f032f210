package suites

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

var enabled = flag.Bool("suites", false, "run the outside suites")

// A suite runs the gmp command, and holds its results against the list of exceptions.
type suite struct {
	testing.TB
	gmp, goroot string

	mu         sync.Mutex
	exceptions map[string]string // what the failure must say, by name
	passed     int
	total      int
}

func newSuite(t testing.TB) *suite {
	s := &suite{TB: t, gmp: filepath.Join(t.TempDir(), "gmp.exe"), exceptions: map[string]string{}}
	s.must("", "go", "build", "-o", s.gmp, "github.com/gmp/gmp/cmd/gmp")
	s.goroot = strings.TrimSpace(s.must("", "go", "env", "GOROOT"))
	return s
}

func begin(t *testing.T, name string) *suite {
	if !*enabled {
		t.Skip("slow: run with -suites")
	}
	s := newSuite(t)
	for line := range strings.Lines(s.read("testdata/exceptions.txt")) {
		if fields := strings.Split(line, " | "); fields[0] == name {
			s.exceptions[fields[1]] = fields[2]
		}
	}
	t.Cleanup(func() {
		t.Logf("%d of %d pass", s.passed, s.total)
		for _, name := range slices.Sorted(maps.Keys(s.exceptions)) {
			if s.exceptions[name] != sometimes {
				t.Errorf("%s is listed as an exception, but did not fail", name)
			}
		}
	})
	return s
}

// sometimes marks an exception that may pass or fail.
const sometimes = "sometimes"

// tally notes a result. failure is empty for a pass.
func (s *suite) tally(name, failure string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.total++
	expected, listed := s.exceptions[name]
	switch {
	case failure == "":
		s.passed++
		return
	case !listed || expected != sometimes && !strings.Contains(failure, expected):
		s.Errorf("%s: %.3000s", name, failure)
	}
	delete(s.exceptions, name)
}

const commandTimeout = 15 * time.Minute

func (s *suite) run(dir string, words ...string) (string, error) {
	ctx, cancel := context.WithTimeout(s.Context(), commandTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (s *suite) must(dir string, words ...string) string {
	out, err := s.run(dir, words...)
	if err != nil {
		s.Fatalf("%v: %v\n%s", words, err, out)
	}
	return out
}

// module returns the folder of a new module of one file.
func (s *suite) module(name, source string) string {
	dir := s.TempDir()
	s.check(os.WriteFile(filepath.Join(dir, name), []byte(source), 0o666))
	s.must(dir, "go", "mod", "init", "example")
	return dir
}

func (s *suite) read(name string) string {
	data, err := os.ReadFile(name)
	s.check(err)
	return string(data)
}

func (s *suite) check(err error) {
	if err != nil {
		s.Fatal(err)
	}
}

// each calls f for two items at a time.
func each[T any](items []T, f func(T)) {
	next := make(chan T)
	var wg sync.WaitGroup
	for range 2 {
		wg.Go(func() {
			for item := range next {
				f(item)
			}
		})
	}
	for _, item := range items {
		next <- item
	}
	close(next)
	wg.Wait()
}

// A testResult is that of a top-level test, example or fuzz target.
type testResult struct{ pkg, name, action, output string }

// gmpTest runs gmp test -json.
func (s *suite) gmpTest(dir string, args ...string) (results []testResult) {
	out, _ := s.run(dir, append([]string{s.gmp, "test", "-json", "--save=false"}, args...)...)
	outputs := map[[2]string]string{}
	for line := range bytes.Lines([]byte(out)) {
		var e struct{ Action, Package, Test, Output string }
		if json.Unmarshal(line, &e) != nil {
			continue // progress
		}
		top, _, isSubtest := strings.Cut(e.Test, "/")
		key := [2]string{e.Package, top}
		outputs[key] += e.Output
		if e.Action == "build-fail" {
			s.Fatal(out)
		} else if top != "" && !isSubtest && slices.Contains([]string{"pass", "fail", "skip"}, e.Action) {
			results = append(results, testResult{e.Package, top, e.Action, outputs[key]})
			delete(outputs, key)
		}
	}
	for key, output := range outputs {
		if key[1] != "" {
			s.Errorf("%s %s did not end:\n%s", key[0], key[1], output)
		}
	}
	if len(results) == 0 {
		s.Fatalf("no test ran:\n%s", out)
	}
	return results
}

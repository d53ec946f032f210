package harness

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/gmp/gmp/internal/sim/trial"
)

// Native is how to build the tests without translation.
type Native struct {
	Go, Dir string
	Flags   []string
}

// referee is for a test that has failed after looking at something that translation distorts, such as how much
// it allocates. go test then has the verdict. It reports whether it has settled the test; if go test
// fails it too, the failure stands as any other.
func (s *supervisor) referee(k key, o *outcome) (settled bool) {
	why := "not explored: " + o.Distorted
	if s.Native == nil {
		o.Detail = strings.TrimSpace(fmt.Sprintf("%s\nThis may be gmp's doing, and only go test can tell: %s.", o.Detail, o.Distorted))
		return false
	}
	patterns := []string{s.runPattern(k)}
	if k != s.first { // it may need the earlier tests
		patterns = append(patterns, cmp.Or(s.flags.Run, "."))
	}
	var output string
	for i, pattern := range patterns {
		all, _ := s.runNatively(pattern, "", strings.Replace(s.flags.Verbose, "false", "true", 1))
		if strings.Contains(all, "--- PASS: "+k.name()+" (") && !strings.Contains(all, "--- FAIL: "+k.name()+" (") {
			var shown *run
			if i == 0 && s.flags.Verbose != "false" {
				shown = asRun(k, all)
			}
			s.settle(k, shown, unexplored(k, trial.Passed, o.Distorted), why+"; passed under go test", "")
			return true
		}
		output = cmp.Or(output, all)
	}
	if o.crashed {
		s.settle(k, nil, unexplored(k, trial.Failed, o.Distorted), why+"; failed under go test", unframed([]byte(output)))
	}
	return o.crashed
}

// refereeRest is for a failure among the examples and the fuzz seeds, which run outside any schedule. If go test
// passes them, its output and its exit code take the place of r's.
func (s *supervisor) refereeRest(r *run) {
	for _, v := range s.verdicts {
		if v.Failed {
			return
		}
	}
	if r.exit == 0 || r.distorted == "" || s.Native == nil {
		return
	}
	output, passed := s.runNatively(cmp.Or(s.flags.Run, "."), "^Test", s.flags.Verbose)
	if passed {
		note := fmt.Sprintf("gmp: go test ran the examples and the fuzz seeds, since one of them would be misjudged: %s\n", r.distorted)
		r.output, r.exit = append(r.output[:r.segments[len(r.segments)-1].Offset], note+output...), 0
	}
}

// asRun makes a worker's output of that of go test -v for one test, unless that has run more than once.
func asRun(k key, output string) *run {
	lines := slices.Collect(strings.Lines(output))
	is := func(prefix string) func(string) bool {
		return func(line string) bool { return strings.HasPrefix(strings.TrimLeft(line, " \x16"), prefix) }
	}
	begins := is("=== RUN   " + k.name() + "\n")
	first, end := slices.IndexFunc(lines, begins), slices.IndexFunc(lines, is("PASS\n"))
	if first < 0 || end < first || slices.ContainsFunc(lines[first+1:], begins) {
		return nil
	}
	text := slices.Insert(lines[first:end], 1, "    "+placeholder+"\n")
	return &run{segments: []segment{{Key: k}}, output: []byte(strings.Join(text, ""))}
}

func (s *supervisor) runNatively(pattern, skip, verbose string) (output string, passed bool) {
	if s.native == "" {
		file, err := os.CreateTemp("", "gmp-native")
		s.check(err)
		s.check(file.Close())
		s.native = file.Name()
		if said, ok := s.capture(s.Native.Dir, slices.Concat([]string{s.Native.Go, "test", "-c", "-vet=off", "-o", s.native}, s.Native.Flags, s.patterns())); !ok {
			s.check(errors.New("building the tests without translation: " + said))
		}
	}
	timeout := defaultTimeout
	if s.Timeout != nil {
		timeout = *s.Timeout
	}
	flags := []string{
		"-test.run=" + pattern, "-test.v=" + verbose, "-test.failfast=false", "-test.coverprofile=", "-test.gocoverdir=",
		"-test.shuffle=" + s.flags.Shuffle, fmt.Sprint("-test.timeout=", timeout),
	}
	if skip != "" {
		flags = append(flags, "-test.skip="+skip)
	}
	return s.capture("", withFlags(append([]string{s.native}, os.Args[1:]...), flags...))
}

func (s *supervisor) capture(dir string, command []string) (output string, ok bool) {
	file, err := os.CreateTemp("", "gmp-output")
	s.check(err)
	defer os.Remove(file.Name())
	defer file.Close()
	exited, err := start(command[0], command, dir, os.Environ(), file)
	s.check(err)
	ok = (<-exited).Success()
	text, err := os.ReadFile(file.Name())
	s.check(err)
	return string(text), ok
}

// withFlags adds flags after those of package testing, which the go command puts first.
func withFlags(command []string, flags ...string) []string {
	end := 1
	for i, arg := range command {
		if arg == "--" {
			break
		} else if strings.HasPrefix(arg, "-test.") && strings.Contains(arg, "=") {
			end = i + 1
		}
	}
	return slices.Concat(command[:end], flags, command[end:])
}

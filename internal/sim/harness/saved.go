package harness

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gmp/gmp/internal/sched/race"
	"github.com/gmp/gmp/internal/sim/trial"
)

// A schedule that has failed is saved beside its test, and is tried before any search from then on. It is a schedule of
// whatever the code has become, so any failure in it is real. But if it takes other steps, its passing says little.

var savedRoot = filepath.Join("testdata", "gmp")

type savedSchedule struct {
	file, verdict string
	token         *trial.Token
}

// readSaved gives each test's verdict its schedules. Until they have been tried, the test is not searched.
func (s *supervisor) readSaved() {
	files, _ := filepath.Glob(filepath.Join(savedRoot, "*", "[^.]*")) // which is a good pattern
	for _, file := range files {
		saved, err := readSchedule(file)
		s.check(err)
		v := s.verdict(key(filepath.Base(filepath.Dir(file))))
		v.saved, v.Searched = append(v.saved, saved), true
	}
}

func readSchedule(file string) (saved savedSchedule, err error) {
	lines, err := readStored(file, "schedule")
	if err != nil {
		return saved, err
	}
	saved.file = file
	for n, line := range lines {
		switch name, value, _ := strings.Cut(line, ":"); name {
		case "verdict":
			saved.verdict = strings.TrimSpace(value)
		case "token":
			saved.token, err = trial.ParseToken(strings.TrimSpace(value))
		default:
			err = fmt.Errorf("want a verdict or a token; got %q", line)
		}
		if err != nil {
			return saved, fmt.Errorf("%s:%d: %w", file, n, err)
		}
	}
	if saved.token == nil || saved.token.Setting == nil {
		return saved, fmt.Errorf("%s has no token of gmp test's", file)
	}
	return saved, nil
}

// save returns the file, or "" if this is no place for one.
func (s *supervisor) save(k key, o *outcome) (file string, err error) {
	if !s.maySave() {
		return "", nil
	}
	file = filepath.Join(savedRoot, k.name(), fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(o.Token))))
	text := fmt.Sprintf("%s\nverdict: %v\ntoken: %s\n", storedHeader("schedule"), o.told(), o.Token)
	return file, cmp.Or(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, []byte(text), 0o666))
}

// maySave reports whether the package is the user's own. Others are in the module cache, or are vendored.
func (s *supervisor) maySave() bool {
	dir, errDir := os.Getwd()
	below, errRel := filepath.Rel(s.SaveUnder, dir)
	if s.SaveUnder == "" || errDir != nil || errRel != nil || !filepath.IsLocal(below) {
		return false
	}
	_, err := os.Stat(filepath.Join(s.SaveUnder, "vendor", "modules.txt"))
	return errors.Is(err, fs.ErrNotExist) || !isWithin(filepath.ToSlash(below), "vendor")
}

// needs returns what this run lacks, if anything, for the schedule to fail as it did.
func (saved savedSchedule) needs(limits Limits) string {
	switch pause := saved.token.Setting.Pause.For; {
	case pause > limits.Pauses:
		return fmt.Sprint("--pauses=", pause, " or more")
	case saved.verdict == trial.Raced.String() && !race.Enabled:
		return "-race"
	case saved.verdict == trial.Leaked.String() && limits.AllowLeaks:
		return "the check for leaks"
	}
	return ""
}

// trySaved is for a test that has passed in last. It settles it if a saved schedule fails, and otherwise has it searched.
func (s *supervisor) trySaved(k key, last *run) {
	v, t := s.verdict(k), last.tests[k]
	p := &prover{supervisor: s, key: k, fair: s.parse(t.outcome.Token)}
	all, passed := v.saved, 0
	v.saved, v.Searched = nil, false
	for _, saved := range all {
		if need := saved.needs(t.limits); need != "" {
			v.remarks = append(v.remarks, fmt.Sprintf("%s was not run, since it needs %s", saved.file, need))
			continue
		}
		setting := *saved.token.Setting
		if t.limits.AllowLeaks || t.reached {
			setting.Leaks = min(setting.Leaks, trial.EndWhenIdle)
		}
		if setting.MaxSteps > 0 {
			setting.MaxSteps = max(s.MaxSteps, 4*p.fair.Steps())
		}
		token := saved.token.With(setting).For(k.subject())
		got := s.run(k, token, job{Compare: true})
		trusted := got.Outside == "" && got.Distorted == "" && got.Verdict != trial.Uncontrolled && (!got.Hurried || got.Verdict == trial.StepLimit)
		v.from = saved.file
		if got.failed() && trusted && p.confirm(&search{Found: []outcome{*got.outcome}}) {
			return
		}
		if v.from = ""; !got.failed() && s.parse(got.Token).SameSteps(token) {
			passed++
			continue
		}
		v.Near = append(v.Near, token.String())
		v.remarks = append(v.remarks, saved.file+" no longer applies, since the test takes other steps")
	}
	if passed > 0 {
		v.remarks = append(v.remarks, count(passed, "saved schedule")+" passed")
	}
}

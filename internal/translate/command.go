package translate

import (
	"cmp"
	"errors"
	"fmt"
	"go/build"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gmp/gmp/internal/sim/harness"
	"github.com/gmp/gmp/internal/translate/grouping"
)

// A Command is one use of the go command on translated code.
type Command struct {
	*Args
	Seeded bool     // a program is to be translated for a deterministic run, as tests always are
	Groups []string // from --group
	Env    []string // settings for the runtime

	Explore  harness.Settings
	RealTime bool          // tests run once each, on the real scheduler
	Save     bool          // failing schedules, beside their tests
	Budget   time.Duration // of the whole run, if it is not zero

	began      time.Time
	interrupts chan os.Signal
	report     *report
	tested     *listedPackage // see test_native.go

	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// An ExitStatus is the failure of a go command that has said why.
type ExitStatus int

func (s ExitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// Execute translates the packages, and has the go command do the rest.
func (c *Command) Execute() error {
	c.began, c.interrupts = time.Now(), make(chan os.Signal, 1)
	env, err := readGoEnv(c.dir)
	if err != nil {
		return err
	}
	if err := c.addEnvironment(env.GOFLAGS); err != nil {
		return fmt.Errorf("GOFLAGS: %w", err)
	}
	if c.verb == Run && len(c.patterns) == 0 {
		return errors.New("name a package or files to run")
	}
	if i := slices.IndexFunc(c.patterns, isVersioned); i >= 0 {
		return fmt.Errorf("cannot translate %s: add its module with go get, and name it without a version", c.patterns[i])
	}
	dir, err := os.MkdirTemp("", "gmp")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if c.caution(); c.verb != Test {
		return c.execute(env, dir)
	}
	if c.RealTime && c.Explore.Strict {
		return errors.New("--strict would fail every test, since none is explored")
	} else if c.isSet("c") && (c.Budget > 0 || c.Explore.UpdateBaseline) {
		return errors.New("--budget and --update-baseline are for a whole run, so they cannot go with -c")
	}
	if err := c.beginReport(); err != nil {
		return err
	}
	return c.endReport(c.execute(env, dir))
}

// timedFlags need tests to run once, in the process that go test starts.
const timedFlags = "bench fuzz blockprofile cpuprofile memprofile mutexprofile"

// caution says what the flags leave unchecked.
func (c *Command) caution() {
	for name := range strings.FieldsSeq(timedFlags) {
		if c.verb == Test && !c.RealTime && c.settings[name] != "" {
			fmt.Fprintf(c.Stderr, "gmp: with -%s, tests run once, in real time, and no schedule is explored\n", name)
			c.RealTime = true
		}
	}
	if c.isSet("race") && (c.verb != Test || c.RealTime) {
		fmt.Fprintln(c.Stderr, "gmp: the scheduler orders tasks that share a processor, so -race misses races that it would find without gmp")
	}
}

func (c *Command) execute(env goEnv, dir string) error {
	p, err := c.newPlan(env, dir)
	if err != nil {
		return err
	}
	defer showProgress(p.Progress, c.Stderr, c.verb == Build)()
	if p.Runtime, err = p.Builder.build(p, []string{facadePath}); err != nil {
		return err
	}
	var failure error
	if c.verb == Test && c.tested == nil && c.mayNameNative(env) {
		var others bool
		if others, failure = c.testApart(env, p, dir); !others {
			return failure
		}
	}
	toolexec, err := p.flag(dir)
	if err != nil {
		return err
	}
	if c.verb != Test {
		return c.goCommand(slices.Concat([]string{string(c.verb)}, c.flags, []string{toolexec}, c.patterns, c.rest))
	}
	ours := []string{toolexec, "-vet=off"}
	if c.settings["count"] == "" { // or go test would answer from its cache
		ours = append(ours, "-count=1")
	}
	if p.Mode == explored { // the workers keep to it, and say more than the go command would
		ours = append(ours, "-timeout=0")
	}
	if c.isSet("c") {
		return cmp.Or(c.goCommand(c.testArgs(ours)), failure)
	}
	return cmp.Or(c.test(env, p, dir, ours), failure)
}

func (c *Command) newPlan(env goEnv, dir string) (p *plan, err error) {
	p = &plan{Mode: scheduled, Chain: splitFields(c.settings["toolexec"]), Progress: filepath.Join(dir, "progress")}
	if c.verb == Test && !c.RealTime {
		p.Mode = explored
	} else if c.Seeded {
		p.Mode = seeded
	}
	p.Builder = runtimeBuilder{Go: filepath.Join(env.GOROOT, "bin", "go"), Flags: c.shared, Temp: dir}
	var errGroups, errModule, errRuntime, errOverlay error
	p.Groups, errGroups = grouping.Join(c.Groups)
	p.Module, errModule = env.ownCode(c.dir)
	if p.Mode == explored && c.isSet("c") {
		settings, _ := c.testSettings(p) // which parses nothing for -c
		p.Settings = settings.Encode()
	}
	p.Builder.Dir, errRuntime = env.runtimeDir()
	// The go command keys a package by its own flags, and not by those of the runtime that it is now built against.
	p.Key = digest(filepath.Base(p.Builder.Dir), fmt.Sprint(p.Mode), strings.Join(c.unkeyed, " "))
	if pkg := c.tested; pkg != nil && len(pkg.TestGoFiles) > 0 {
		var overlay string
		overlay, errOverlay = pkg.overlay(dir)
		p.Key, p.Builder.Flags = digest(p.Key, pkg.ImportPath), append(slices.Clip(c.shared), overlay)
	}
	return p, errors.Join(errGroups, errModule, errRuntime, errOverlay, os.WriteFile(p.Progress, nil, 0o666))
}

func isVersioned(pattern string) bool {
	return strings.Contains(pattern, "@") && !strings.HasSuffix(pattern, ".go") && !build.IsLocalImport(pattern) && !filepath.IsAbs(pattern)
}

func (c *Command) goCommand(args []string, env ...string) error {
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.dir, c.Stdin, c.Stdout, c.Stderr
	cmd.Env = slices.Concat(cmd.Environ(), c.Env, env)
	// The terminal interrupts the program too, which decides what comes of it.
	signal.Notify(c.interrupts, os.Interrupt)
	defer signal.Stop(c.interrupts)
	return exitStatus(cmd.Run())
}

func exitStatus(err error) error {
	if failure, ok := errors.AsType[*exec.ExitError](err); ok && failure.Exited() {
		return ExitStatus(failure.ExitCode())
	}
	return err
}

package translate

import (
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

	"github.com/gmp/gmp/internal/sim/harness"
	"github.com/gmp/gmp/internal/translate/grouping"
)

// A Command is one use of the go command on translated code.
type Command struct {
	*Args
	Seeded bool     // a program is to be translated for a deterministic run, as tests always are
	Groups []string // from --group
	Env    []string // settings for the runtime

	Explore harness.Settings

	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// An ExitStatus is the failure of a go command that has said why.
type ExitStatus int

func (s ExitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// Execute translates the packages, and has the go command do the rest.
func (c *Command) Execute() error {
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
	p, err := c.newPlan(env, dir)
	if err != nil {
		return err
	}
	defer showProgress(p.Progress, c.Stderr, c.verb == Build)()
	if p.Runtime, err = p.Builder.build(p, []string{facadePath}); err != nil {
		return err
	}
	toolexec, err := p.flag(dir)
	if err != nil {
		return err
	}
	if c.verb == Test {
		return c.test(dir, slices.Concat([]string{"test", "-count=1"}, c.patterns, c.flags, []string{toolexec, "-vet=off"}, c.rest))
	}
	return c.goCommand(slices.Concat([]string{string(c.verb)}, c.flags, []string{toolexec}, c.patterns, c.rest))
}

func (c *Command) newPlan(env goEnv, dir string) (p *plan, err error) {
	p = &plan{Mode: scheduled, Chain: splitFields(c.settings["toolexec"]), Progress: filepath.Join(dir, "progress")}
	if c.verb == Test {
		p.Mode = explored
	} else if c.Seeded {
		p.Mode = seeded
	}
	p.Builder = runtimeBuilder{Go: filepath.Join(env.GOROOT, "bin", "go"), Flags: c.shared, Temp: dir}
	profile, errProfile := c.profile()
	p.Builder.Flags = append(slices.Clip(p.Builder.Flags), "-pgo="+profile)
	var errGroups, errModule, errRuntime error
	p.Groups, errGroups = grouping.Join(c.Groups)
	p.Module, errModule = env.ownCode(c.dir)
	p.Builder.Dir, errRuntime = env.runtimeDir()
	// The go command keys a package by its own flags, and not by those of the facade that it now imports.
	p.Key = digest(filepath.Base(p.Builder.Dir), fmt.Sprint(p.Mode), strings.Join(c.unkeyed, " "))
	return p, errors.Join(errProfile, errGroups, errModule, errRuntime, os.WriteFile(p.Progress, nil, 0o666))
}

// profile returns the one that guides the program's build, or off. The runtime must be built with it too.
func (c *Command) profile() (string, error) {
	switch name := c.settings["pgo"]; {
	case name == "off":
		return name, nil
	case name != "" && name != "auto":
		if !filepath.IsAbs(name) {
			name = filepath.Join(c.dir, name)
		}
		return filepath.Abs(name)
	}
	dir := "."
	if len(c.patterns) == 1 {
		dir = c.patterns[0]
	}
	name, err := filepath.Abs(filepath.Join(c.dir, dir, "default.pgo"))
	if _, missing := os.Stat(name); missing != nil || len(c.patterns) > 1 {
		name = "off"
	}
	c.flags = append(c.flags, "-pgo="+name)
	return name, err
}

func isVersioned(pattern string) bool {
	return strings.Contains(pattern, "@") && !strings.HasSuffix(pattern, ".go") && !build.IsLocalImport(pattern) && !filepath.IsAbs(pattern)
}

func (c *Command) goCommand(args []string) error {
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.dir, c.Stdin, c.Stdout, c.Stderr
	cmd.Env = append(cmd.Environ(), c.Env...)
	// The terminal interrupts the program too, which decides what comes of it.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	return exitStatus(cmd.Run())
}

func exitStatus(err error) error {
	if failure, ok := errors.AsType[*exec.ExitError](err); ok && failure.Exited() {
		return ExitStatus(failure.ExitCode())
	}
	return err
}

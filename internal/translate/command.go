package translate

import (
	"cmp"
	"errors"
	"fmt"
	"go/build"
	"io"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gmp/gmp/internal/sim/harness"
)

// A Command is one use of the go command on translated code.
type Command struct {
	*Args
	Seeded bool     // a program is to be translated for a deterministic run, as tests always are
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
	for flag := range strings.FieldsSeq(env.GOFLAGS) {
		if err := checkFlag(flag); err != nil {
			return fmt.Errorf("GOFLAGS: %w", err)
		}
	}
	if c.verb == Run && len(c.patterns) == 0 {
		return errors.New("name a package or files to run")
	}
	if i := slices.IndexFunc(c.patterns, isVersioned); i >= 0 {
		return fmt.Errorf("cannot translate %s: add its module with go get, and name it without a version", c.patterns[i])
	}
	p, loadErr := load(c.dir, c.loading, c.patterns, c.verb == Test)
	sound, broken := p.partition()
	if loadErr != nil || len(sound) == 0 || len(broken) > 0 && c.verb != Test {
		return c.explain(c.patterns, loadErr)
	}
	if len(broken) == 0 {
		return c.translated(env, p, c.patterns)
	}
	failure := c.explain(broken, nil)
	return cmp.Or(c.translated(env, p, sound), failure)
}

func isVersioned(pattern string) bool {
	return strings.Contains(pattern, "@") && !strings.HasSuffix(pattern, ".go") && !build.IsLocalImport(pattern) && !filepath.IsAbs(pattern)
}

// partition returns the import paths of the named packages that compile, with their
// tests, and of those that do not.
func (p *program) partition() (sound, broken []string) {
	isBad := map[string]bool{}
	for _, pkg := range p.roots {
		path := cmp.Or(pkg.ForTest, pkg.PkgPath, pkg.ID)
		if isTestMain(pkg) || isBroken(pkg) && pkg.Name == "main" && len(pkg.GoFiles) == 0 {
			path = strings.TrimSuffix(path, ".test")
		}
		// A folder of nothing but tests has a package with no files.
		isBad[path] = isBad[path] || isBroken(pkg) && len(pkg.GoFiles)+len(pkg.Errors) > 0
	}
	for _, path := range slices.Sorted(maps.Keys(isBad)) {
		if isBad[path] {
			broken = append(broken, path)
		} else {
			sound = append(sound, path)
		}
	}
	return sound, broken
}

// explain has the go command say what is wrong with the original code, which must not run.
func (c *Command) explain(patterns []string, loadErr error) error {
	args := slices.Concat([]string{"build"}, c.loading, []string{"-o", os.DevNull}, patterns)
	if c.verb == Test {
		args = slices.Concat([]string{"test"}, patterns, c.flags, []string{"-run=^$"})
	}
	if err := c.goCommand(args); err != nil {
		return err
	}
	return cmp.Or(loadErr, errors.New("no packages to translate"))
}

func (c *Command) translated(env goEnv, p *program, patterns []string) error {
	m := scheduled
	if c.verb == Test {
		m = explored
	} else if c.Seeded {
		m = seeded
	}
	if _, obstacle := p.usesCopies(); obstacle != "" && m != scheduled {
		fmt.Fprintf(c.Stderr, "gmp: no schedule controls the tasks of package parallel here, because %s is imported too\n", obstacle)
	}
	files, modules, err := p.translate(env, m)
	if err != nil {
		return err
	}
	o := &overlay{env, files}
	if err := o.supplyModules(p, modules); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "gmp-overlay")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	ours, err := o.write(dir)
	if err != nil {
		return err
	}
	if c.verb == Test {
		return c.test(dir, slices.Concat([]string{"test", "-count=1"}, patterns, c.flags, ours, []string{"-vet=off"}, c.rest))
	}
	return c.goCommand(slices.Concat([]string{string(c.verb)}, c.flags, ours, patterns, c.rest))
}

func (c *Command) goCommand(args []string) error {
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.dir, c.Stdin, c.Stdout, c.Stderr
	cmd.Env = append(cmd.Environ(), c.Env...)
	// The terminal interrupts the program too, which decides what comes of it.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	err := cmd.Run()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok && failure.Exited() {
		return ExitStatus(failure.ExitCode())
	}
	return err
}

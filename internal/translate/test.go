package translate

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gmp/gmp/internal/sim/harness"
)

const notesInterval = 100 * time.Millisecond

// testSettings returns what the test binaries are to be told, whether or not they are run at once.
func (c *Command) testSettings(p *plan) (s harness.Settings, err error) {
	s = c.Explore
	s.RealTime, s.Patterns, s.Rest, s.Flags = c.RealTime, c.patterns, slices.Concat(c.testsOwn, c.rest), c.replayFlags
	if s.MaxSteps != harness.DefaultMaxSteps {
		s.Flags = append(slices.Clip(s.Flags), fmt.Sprint("--max-steps=", s.MaxSteps))
	}
	if c.Save {
		s.SaveUnder = p.Module
	}
	if c.isSet("c") {
		s.TestFlags = c.bakedFlags()
	} else if text := c.settings["timeout"]; text != "" {
		timeout, err := time.ParseDuration(text)
		if s.Timeout = &timeout; err != nil {
			return s, fmt.Errorf("-timeout: %w", err)
		}
	}
	return s, nil
}

// bakedFlags returns those of a replay command that go test would pass on, and with -c does not.
func (c *Command) bakedFlags() (flags []string) {
	for name := range strings.FieldsSeq("count cpu parallel run short shuffle skip timeout") {
		if value, given := c.settings[name]; given {
			flags = append(flags, "-test."+name+"="+value)
		}
	}
	return flags
}

// test runs go test with these flags of gmp's.
func (c *Command) test(env goEnv, p *plan, dir string, flags []string) error {
	settings, err := c.testSettings(p)
	if err != nil {
		return err
	}
	settings.Native = &harness.Native{Go: filepath.Join(env.GOROOT, "bin", "go"), Flags: c.buildFlags}
	if settings.Native.Dir, err = filepath.Abs(c.dir); err != nil {
		return err
	}
	if err := removeFile(settings.Trace); err != nil { // a supervisor writes only a new one
		return err
	}
	settings.Notes = filepath.Join(dir, "notes")
	file, err := os.Create(settings.Notes)
	if err != nil {
		return err
	}
	defer file.Close()
	if c.report.notes = file; c.Budget > 0 && !c.RealTime {
		err = c.spend(settings, dir, flags)
	} else {
		err = c.goTest(settings, flags)
	}
	if _, missing := os.Stat(settings.Trace); settings.Trace != "" && missing != nil {
		fmt.Fprintln(c.Stderr, "gmp: no trace was written: only a schedule that fails, or is replayed, has one")
	}
	if err == nil && settings.Replay != "" && c.report.Summary().Tests == 0 {
		return errors.New("the replay token is for none of the tests that were run")
	}
	return err
}

func (c *Command) testArgs(flags []string) []string {
	return slices.Concat([]string{"test"}, c.patterns, c.flags, flags, c.rest)
}

// goTest runs the go command once, and meanwhile prints the notes that its supervisors leave.
func (c *Command) goTest(settings harness.Settings, flags []string) error {
	exited := make(chan error, 1)
	go func() { exited <- c.goCommand(c.testArgs(flags), settings.Environment()) }()
	defer c.printNotes()
	for tick := time.Tick(notesInterval); ; c.printNotes() {
		select {
		case err := <-exited:
			return err
		case <-tick:
		}
	}
}

// removeFile does nothing if there is none of that name.
func removeFile(name string) error {
	info, err := os.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil || !info.Mode().IsRegular() {
		return fmt.Errorf("--trace: %s is not a file that can be replaced", name)
	}
	return os.Remove(name)
}

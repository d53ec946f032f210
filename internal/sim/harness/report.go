package harness

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gmp/gmp/internal/sim/trial"
)

// packagePath is that of the package under test.
var packagePath = sync.OnceValue(func() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return namedFiles
	}
	return cmp.Or(strings.TrimSuffix(info.Path, ".test"), namedFiles)
})

const namedFiles = "command-line-arguments"

func (c *coordinator) subject() string { return packagePath() + " " + c.t.Name() }

func (c *coordinator) tell(text string, final bool) {
	if err := c.note(Note{packagePath(), c.t.Name(), text, final}); err != nil {
		c.t.Error("gmp:", err)
	}
}

// Skip skips t, and has gmp test say so even without -v. s may be nil.
func (s *Settings) Skip(t *testing.T, why string) {
	t.Helper()
	if s != nil {
		(&coordinator{Settings: s, t: t}).tell("SKIPPED: "+why, true)
	}
	t.Skip("gmp:", why)
}

func (c *coordinator) report(o outcome) {
	t, failed := c.t, o.Verdict > trial.Skipped
	if o.Running > 0 {
		c.remarks = append(c.remarks, "left "+count(o.Running, "goroutine")+" running")
	}
	summary := strings.Join(append([]string{o.summary}, c.remarks...), "; ")
	c.tell(summary, true)
	os.Stdout.Write(o.output)
	if o.Record != nil {
		o.Record.ReportTo(t, failed)
	}
	say(t, "gmp: %s", summary)
	if failed {
		say(t, "%s", strings.TrimSpace(o.Story+"\n"+o.Detail))
		t.Fail()
	}
	if o.Verdict == trial.StepLimit {
		say(t, "To allow more steps, use --max-steps.")
	}
	if len(o.Trace) > 0 {
		if name, err := writeNew(c.Trace, o.Trace); err != nil {
			t.Error("gmp: --trace:", err)
		} else {
			say(t, "To see it: gmp view %s", trial.ShellWord(name))
		}
	}
	if failed && o.Token != "" {
		say(t, "To replay it:\n  %s", c.replayCommand(o.Token))
	}
	if o.Verdict == trial.Skipped {
		t.SkipNow()
	}
}

// writeNew writes to name or, if another test has, to name.2 and so on.
func writeNew(name string, data []byte) (string, error) {
	for n, free := 2, name; ; n, free = n+1, fmt.Sprint(name, ".", n) {
		file, err := os.OpenFile(free, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return "", err
		}
		_, err = file.Write(data)
		return free, errors.Join(err, file.Close())
	}
}

func (c *coordinator) replayCommand(token string) string {
	words := append([]string{"gmp", "test", "--replay", token}, c.Flags...)
	if c.allowLeaks {
		words = append(words, "--allow-leaks")
	}
	run := OwnFilter().Run // a choice of subtests is part of the schedule
	if !strings.Contains(run, "/") {
		run = "^" + regexp.QuoteMeta(c.t.Name()) + "$"
	}
	patterns := []string{packagePath()}
	if packagePath() == namedFiles {
		patterns = c.Patterns
	}
	words = slices.Concat(words, []string{"-run", run}, patterns, c.Rest)
	for i, word := range words {
		words[i] = trial.ShellWord(word)
	}
	return strings.Join(words, " ")
}

package translate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/gmp/gmp/internal/sim/harness"
)

const notesInterval = 100 * time.Millisecond

// test runs go test, and meanwhile prints the notes that its supervisors leave in dir.
func (c *Command) test(env goEnv, dir string, args []string) (err error) {
	settings := c.Explore
	settings.RealTime = c.RealTime
	settings.Native = &harness.Native{Go: filepath.Join(env.GOROOT, "bin", "go"), Flags: c.buildFlags}
	if settings.Native.Dir, err = filepath.Abs(c.dir); err != nil {
		return err
	}
	if text := c.settings["timeout"]; text != "" {
		timeout, err := time.ParseDuration(text)
		if settings.Timeout = &timeout; err != nil {
			return fmt.Errorf("-timeout: %w", err)
		}
	}
	settings.Notes, settings.Patterns, settings.Rest = filepath.Join(dir, "notes"), c.patterns, slices.Concat(c.testsOwn, c.rest)
	settings.Flags = c.replayFlags
	if settings.MaxSteps != harness.DefaultMaxSteps {
		settings.Flags = append(slices.Clip(settings.Flags), fmt.Sprint("--max-steps=", settings.MaxSteps))
	}
	if err := removeFile(settings.Trace); err != nil { // a supervisor writes only a new one
		return err
	}
	file, err := os.Create(settings.Notes)
	if err != nil {
		return err
	}
	defer file.Close()
	c.Env = append(c.Env, settings.Environment())
	exited := make(chan error, 1)
	go func() { exited <- c.goCommand(args) }()

	notes := noteReader{from: file, to: c.Stderr, printsFinal: !c.isSet("v") && !c.isSet("json")}
	tick := time.NewTicker(notesInterval)
	defer tick.Stop()
	for running := true; running; notes.print() {
		select {
		case err = <-exited:
			running = false
		case <-tick.C:
		}
	}
	if _, missing := os.Stat(settings.Trace); settings.Trace != "" && missing != nil {
		fmt.Fprintln(c.Stderr, "gmp: no trace was written: only a schedule that fails, or is replayed, has one")
	}
	if err == nil && settings.Replay != "" && notes.finals == 0 {
		return errors.New("the replay token is for none of the tests that were run")
	}
	return err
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

type noteReader struct {
	from        io.Reader
	to          io.Writer
	printsFinal bool // they are in the tests' logs too, which only -v shows
	unread      bytes.Buffer
	finals      int
}

func (r *noteReader) print() {
	r.unread.ReadFrom(r.from)
	for bytes.Contains(r.unread.Bytes(), []byte("\n")) {
		line, _ := r.unread.ReadBytes('\n')
		var n harness.Note
		if json.Unmarshal(line, &n) != nil {
			continue
		}
		if n.Final {
			r.finals++
		}
		if !n.Final || r.printsFinal {
			fmt.Fprintf(r.to, "gmp: %s.%s: %s\n", path.Base(n.Package), n.Test, n.Text)
		}
	}
}

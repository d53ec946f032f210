package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gmp/gmp/internal/sim/trial"
)

// These are as they were before TestMain, which a worker runs too.
var (
	startArgs     = slices.Clone(os.Args[1:])
	startEnv      = os.Environ()
	startDir, _   = os.Getwd()
	executable, _ = os.Executable()
)

// A hang is called a little before package testing's timeout, which says less.
const (
	longestHang = 10 * time.Minute
	hangMargin  = 20 // the timeout over the margin
)

// do runs a job in a fresh process.
func (c *coordinator) do(ctx context.Context, j job) result {
	dir, err := os.MkdirTemp("", "gmp-test")
	if err != nil {
		return crash(err)
	}
	defer os.RemoveAll(dir)
	j.Dir, j.Subject, j.Filter, j.AllowLeaks, j.HangsAfter = dir, c.subject(), OwnFilter(), c.allowLeaks, longestHang
	timeout := time.Duration(0)
	if deadline, ok := c.t.Deadline(); ok {
		timeout = max(time.Until(deadline), time.Millisecond)
		j.HangsAfter = timeout - max(timeout/hangMargin, min(timeout/2, time.Second))
	}
	settings := *c.Settings
	settings.Job = &j
	cmd := exec.CommandContext(ctx, executable, withFlags(startArgs,
		"-test.run=^"+regexp.QuoteMeta(c.t.Name())+"$", "-test.count=1", "-test.cpu=", "-test.shuffle=off", "-test.testlogfile=", "-test.coverprofile=",
		fmt.Sprint("-test.timeout=", timeout))...)
	cmd.Dir, cmd.Env = startDir, append(slices.Clip(startEnv), settings.Environment())
	cmd.WaitDelay = time.Second // for a subprocess that has kept the pipe
	output, exit := cmd.CombinedOutput()

	var r result
	text, err := os.ReadFile(filepath.Join(dir, resultFile))
	if err != nil {
		r = crash(fmt.Errorf("the test's process ended before the test did: %v", cmd.ProcessState))
		if cmd.ProcessState == nil {
			r = crash(exit)
		}
	} else if err := json.Unmarshal(text, &r); err != nil {
		r = crash(err)
	}
	if _, after, began := bytes.Cut(output, []byte(outputBegins)); began {
		output, _, _ = bytes.Cut(after, []byte(outputEnds))
	}
	r.output = output
	return r
}

func crash(err error) result {
	return result{Verdict: trial.Panicked, Schedules: 1, Detail: err.Error(), crashed: true}
}

// withFlags adds flags after those of package testing, which the go command puts first.
func withFlags(args []string, flags ...string) []string {
	end := 0
	for i, arg := range args {
		if arg == "--" {
			break
		} else if strings.HasPrefix(arg, "-test.") && strings.Contains(arg, "=") {
			end = i + 1
		}
	}
	return slices.Concat(args[:end], flags, args[end:])
}

package translate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"

	"github.com/gmp/gmp/internal/sim/harness"
)

// A report is what gmp test says beside the go command: the supervisors' notes as they come, and then a summary.
type report struct {
	harness.Tally
	baseline harness.Baseline
	notes    io.Reader
	unread   bytes.Buffer
}

func (c *Command) beginReport() (err error) {
	c.report = new(report)
	if c.Explore.Baseline != "" {
		c.report.baseline, err = harness.ReadBaseline(c.Explore.Baseline)
	}
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case err == nil || missing && c.Explore.UpdateBaseline:
		return nil
	case missing:
		return fmt.Errorf("--baseline: %w; --update-baseline makes one", err)
	}
	return fmt.Errorf("--baseline: %w", err)
}

func (c *Command) printNotes() {
	r := c.report
	r.unread.ReadFrom(r.notes)
	for bytes.Contains(r.unread.Bytes(), []byte("\n")) {
		line, _ := r.unread.ReadBytes('\n')
		var n harness.Note
		if json.Unmarshal(line, &n) != nil {
			continue
		}
		if n.Result != nil {
			r.Add(n)
		}
		// A final one is in the test's log too, which only -v shows. With -json, tools take any line on stderr for an error.
		if n.Final && !c.isSet("v") && !c.isSet("json") && n.Round == 0 || !n.Final && (!c.isSet("json") || n.Test() == "*") {
			fmt.Fprintf(c.Stderr, "gmp: %s.%s: %s\n", harness.ShortName(n.Package), n.Test(), n.Text)
		}
	}
}

// noteUnexplored is for a package whose tests run without a supervisor.
func (c *Command) noteUnexplored(pkg, why string) error {
	failed := c.report.AddUnexplored(pkg, why, func(r harness.Result) bool {
		return c.Explore.Strict && !c.Explore.UpdateBaseline && !c.report.baseline.Knows(r)
	})
	if failed {
		return ExitStatus(1)
	}
	return nil
}

// endReport is given what the go command has come to.
func (c *Command) endReport(failure error) error {
	summary, results := c.report.Summary(), c.report.Results()
	if c.RealTime || c.isSet("c") || c.Explore.Replay != "" || summary.Tests == 0 {
		return failure
	}
	var text strings.Builder
	text.WriteString(summary.String())
	if failure != nil && summary.Failed == 0 {
		text.WriteString("gmp: the run has failed all the same, in a build or outside the tests that are counted\n")
	}
	if c.Explore.UpdateBaseline {
		entries, err := c.report.baseline.Write(c.Explore.Baseline, results)
		if err != nil {
			return err
		}
		fmt.Fprintf(&text, "gmp: findings in %s: %d\n", c.Explore.Baseline, entries)
	} else {
		for _, entry := range c.report.baseline.Unseen(results) {
			fmt.Fprintf(&text, "gmp: in the baseline, but not seen this time: %s\n", entry)
		}
	}
	if !c.isSet("json") {
		fmt.Fprint(c.Stderr, text.String())
		return failure
	}
	return cmp.Or(failure, json.NewEncoder(c.Stdout).Encode(struct {
		Time           time.Time
		Action, Output string
		Summary        harness.Summary
	}{time.Now(), "output", text.String(), summary}))
}

package translate

import (
	"bytes"
	"cmp"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gmp/gmp/internal/sim/harness"
)

// The first round has firstShare of a budget, and each later one laterShare of what is left. The rest is
// for what a round does besides searching.
const firstShare, laterShare = 0.5, 0.9

// spend runs the rounds of a harness.Budget. A later one's output is shown only if it fails.
func (c *Command) spend(settings harness.Settings, dir string, flags []string) error {
	end := c.began.Add(c.Budget)
	atOnce, _ := strconv.Atoi(c.settings["p"])
	round := func(n, packages int, share float64) harness.Settings {
		s := settings
		s.Seed += uint64(n) << 48
		s.Budget = &harness.Budget{
			Until: time.Now().Add(time.Duration(share * float64(time.Until(end)))), Round: n, Packages: packages,
			AtOnce: cmp.Or(max(atOnce, 0), runtime.GOMAXPROCS(0)), Turns: filepath.Join(dir, fmt.Sprint("turns", n)),
		}
		return s
	}
	failure := c.goTest(round(0, c.countTested(), firstShare), flags)
	for n := 1; time.Until(end) > max(time.Second, c.Budget/8) && (failure == nil || !c.isSet("failfast")) && !c.interrupted(); n++ {
		packages, tests := c.report.Fruitful()
		if tests == 0 {
			break
		}
		if !c.isSet("json") {
			fmt.Fprintf(c.Stderr, "gmp: %v is left, for the tests that still show new orderings: %d\n", time.Until(end).Round(time.Second), tests)
		}
		var output bytes.Buffer
		later := *c
		later.Args, later.Stdout = new(*c.Args), &output
		if !strings.HasSuffix(c.firstPattern(), ".go") {
			later.patterns = packages
		}
		if c.settings["coverprofile"] != "" { // the first round's has every package
			flags = append(slices.Clip(flags), "-coverprofile="+filepath.Join(dir, "coverage"))
		}
		if err := later.goTest(round(n, len(packages), laterShare), flags); err != nil {
			c.Stdout.Write(output.Bytes())
			failure = cmp.Or(failure, err)
			if _, left := c.report.Fruitful(); left == tests { // so it would fail again
				break
			}
		}
	}
	return failure
}

func (c *Command) interrupted() bool { return len(c.interrupts) > 0 }

func (c *Command) firstPattern() string { return append(slices.Clip(c.patterns), ".")[0] }

// countTested returns how many of the packages have tests.
func (c *Command) countTested() int {
	cmd := exec.Command("go", slices.Concat([]string{"list", "-e", "-f={{if or .TestGoFiles .XTestGoFiles}}.{{end}}"}, c.shared, c.patterns)...)
	cmd.Dir = c.dir
	out, _ := cmd.Output() // go test will say what is wrong
	return bytes.Count(out, []byte("."))
}

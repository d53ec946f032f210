//go:build !modelcheck

package sched

import (
	"flag"
	"strings"
	"testing"
	"time"

	"github.com/gmp/gmp/internal/sched/engine"
)

// The scheduler's mechanisms cover for each other, so a test can pass though the one that
// it is named for is broken. The sweep switches each off in turn, and requires its tests to fail:
//
//	go test ./internal/sched -run TestSweep -v -sweep
var (
	sweep     = flag.Bool("sweep", false, "switch off each mechanism in turn, which takes a few minutes")
	hangLimit = flag.Duration("sweep.hang", 10*time.Second, "how long a test may run in the sweep before it counts as hung")
)

// A mechanism is a part of the scheduler, the edit that switches it off, and the tests that must then fail.
type mechanism struct {
	name  string
	off   edit
	tests []namedTest
}

type namedTest struct{ folder, name string }

func by(tests ...namedTest) []namedTest { return tests }

func direct(name string) namedTest   { return namedTest{".", name} }
func scenario(name string) namedTest { return namedTest{"../verify/scenario", name} }
func sockets(name string) namedTest  { return namedTest{"../../gmpnet", name} }

// after adds a statement behind the given text.
func after(file, text, statement string) edit {
	return edit{file, text, text + "\nif BUG { " + statement + " }\n"}
}

// without leaves out a statement.
func without(file, statement string) edit {
	return edit{file, statement, "if !BUG { " + statement + " }"}
}

// never makes a condition false.
func never(file, condition string) edit {
	return edit{file, condition, "(!BUG && (" + condition + "))"}
}

func plantMechanisms(t *testing.T) plot {
	source := plot{}
	for _, m := range mechanisms {
		source.plant(t, m.name, m.off)
	}
	return source
}

func TestEveryMechanismCanStillBeSwitchedOff(t *testing.T) { plantMechanisms(t) }

func TestSweep(t *testing.T) {
	if !*sweep {
		t.Skip("needs -sweep")
	}
	if fast, _ := engine.Choose(); !fast {
		t.Skip("some of the mechanisms are only the fast engine's")
	}
	source := plantMechanisms(t)
	binaries := map[string]plantedBinary{}
	for _, m := range mechanisms {
		for _, test := range m.tests {
			if _, built := binaries[test.folder]; !built {
				binaries[test.folder] = source.build(t, test.folder)
			}
		}
	}
	for _, m := range mechanisms {
		t.Run(m.name, func(t *testing.T) {
			for _, test := range m.tests {
				test.mustDependOn(t, m.name, binaries[test.folder])
			}
		})
	}
}

func (test namedTest) mustDependOn(t *testing.T, mechanism string, binary plantedBinary) {
	flags := []string{"-test.v", "-test.failfast", "-test.timeout=" + hangLimit.String(), "-test.run=^" + test.name + "$"}
	out, _ := binary.run(t, "", flags...)
	if !strings.Contains(out, "--- PASS: "+test.name+" ") {
		t.Errorf("%s does not pass even with it:\n%s", test.name, out)
		return
	}
	out, passed := binary.run(t, mechanism, flags...)
	switch {
	case passed:
		t.Errorf("%s passes without it", test.name)
	case strings.Contains(out, "panic: test timed out"):
		t.Logf("%s hangs", test.name)
	case strings.Contains(out, "\npanic: "):
		t.Logf("%s panics", test.name)
	default:
		t.Logf("%s fails", test.name)
	}
}

// Package command_test runs the scripts in testdata against the built gmp command.
package command_test

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/verify/rig"
)

func TestMain(m *testing.M) {
	rig.NeverCache()
	bin, err := os.MkdirTemp("", "gmp-command")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(bin)
	// From the root, so that its go.mod chooses the versions, as it does for go install.
	build := exec.Command("go", "build", "-C", "../..", "-ldflags=-w", "-o", bin)
	build.Args = append(append(build.Args, rig.BuildFlags()...), "./cmd/gmp")
	if out, err := build.CombinedOutput(); err != nil {
		log.Panicf("building the command: %v\n%s", err, out)
	}
	os.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	m.Run()
}

// scriptsIn returns the settings for a folder of scripts, which get these variables too.
func scriptsIn(dir string, variables ...string) testscript.Params {
	return testscript.Params{
		Dir:                 dir,
		RequireExplicitExec: true,
		Condition: func(name string) (bool, error) {
			if name != "fast" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return gmp.Engine() == name, nil
		},
		Setup: func(env *testscript.Env) error {
			env.Setenv("GMPENGINE", os.Getenv("GMPENGINE"))
			env.Setenv("GOPATH", filepath.Join(env.WorkDir, ".gopath"))
			// Otherwise every process built with -race waits a second before it exits.
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			env.Vars = append(env.Vars, variables...)
			return nil
		},
	}
}

func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, scriptsIn("testdata"))
}

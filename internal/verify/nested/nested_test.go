// Package nested_test ties the module in test/ to this one. That module holds the tests
// which need other modules, so that those stay out of the module graphs of gmp's users.
package nested_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/gmp/gmp/internal/verify/rig"
)

const root = "../../.."

func TestMain(m *testing.M) {
	rig.NeverCache()
	m.Run()
}

func TestNestedModule(t *testing.T) {
	rig.NeedGo(t)
	dir := filepath.Join(root, "test")
	if _, err := os.Stat(filepath.Join(dir, "go.mod")); err != nil {
		t.Skip("needs a clone, since a module's zip leaves out the modules nested in it:", err)
	}
	// .ci/run vets that module. To do so here would mean analysing all that it imports.
	cmd := exec.Command("go", "test", "./...", "-count=1", "-vet=off",
		fmt.Sprint("-short=", testing.Short()), fmt.Sprint("-v=", testing.Verbose()), fmt.Sprint("-timeout=", rig.TimeLeft(t)))
	cmd.Args = append(cmd.Args, rig.BuildFlags()...)
	cmd.Dir, cmd.Stdout = dir, t.Output()
	cmd.Stderr = cmd.Stdout
	if err := cmd.Run(); err != nil {
		t.Errorf("in test/, %v: %v", cmd.Args, err)
	}
}

package layout_test

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gmp/gmp/internal/verify/rig"
)

// onlyOnWindows is imported by cobra. To list the packages of Windows would download it.
const onlyOnWindows = "github.com/inconshreveable/mousetrap"

// productModules returns the modules that the library and the command are built from.
func productModules(t *testing.T) []string {
	cmd := exec.Command("go", "list", "-deps", "-f={{with .Module}}{{.Path}}{{end}}", ".", "./gmp...", "./cmd/gmp")
	cmd.Dir, cmd.Stderr = root, t.Output()
	out, err := cmd.Output()
	rig.Check(t, err)
	return append(strings.Fields(string(out)), onlyOnWindows)
}

func TestRootModuleRequiresOnlyWhatTheProductNeeds(t *testing.T) {
	rig.NeedGo(t)
	text, err := exec.Command("go", "mod", "edit", "-json", filepath.Join(root, "go.mod")).Output()
	rig.Check(t, err)
	var goMod struct{ Require, Replace []struct{ Path string } }
	rig.Check(t, json.Unmarshal(text, &goMod))
	needed := productModules(t)
	for _, required := range goMod.Require {
		if !slices.Contains(needed, required.Path) {
			t.Errorf("go.mod requires %s, which the product does not import; a test that does belongs in test/", required.Path)
		}
	}
	if len(goMod.Replace) > 0 {
		t.Error("go.mod has a replace, with which go install refuses the command")
	}
}

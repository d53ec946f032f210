package nested_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"

	"github.com/gmp/gmp/internal/verify/rig"
)

// productModules returns the modules that the library and the command are built from.
func productModules(t *testing.T) (modules []string) {
	for _, system := range []string{"linux", "windows"} { // cobra needs one more on Windows
		cmd := exec.Command("go", "list", "-deps", "-f={{with .Module}}{{.Path}}{{end}}", ".", "./gmp...", "./cmd/gmp")
		cmd.Dir, cmd.Env, cmd.Stderr = root, append(os.Environ(), "GOOS="+system, "GOARCH=amd64"), t.Output()
		out, err := cmd.Output()
		rig.Check(t, err)
		modules = append(modules, strings.Fields(string(out))...)
	}
	return modules
}

func TestRootModuleRequiresOnlyWhatTheProductNeeds(t *testing.T) {
	rig.NeedGo(t)
	text, err := os.ReadFile(filepath.Join(root, "go.mod"))
	rig.Check(t, err)
	goMod, err := modfile.Parse("go.mod", text, nil)
	rig.Check(t, err)
	needed := productModules(t)
	for _, required := range goMod.Require {
		if !slices.Contains(needed, required.Mod.Path) {
			t.Errorf("go.mod requires %s, which the product does not import; a test that does belongs in test/", required.Mod.Path)
		}
	}
	if len(goMod.Replace) > 0 {
		t.Error("go.mod has a replace, with which go install refuses the command")
	}
}

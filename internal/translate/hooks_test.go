package translate

import (
	"go/build"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gmp/gmp/internal/verify/rig"
)

// standardFiles parses a package of the standard library, after edit has changed its text.
func standardFiles(t *testing.T, path string, edit *strings.Replacer) (files []sourceFile) {
	rig.NeedGo(t)
	pkg, err := build.Import(path, "", 0)
	rig.Check(t, err)
	for _, name := range pkg.GoFiles {
		text, err := os.ReadFile(filepath.Join(pkg.Dir, name))
		rig.Check(t, err)
		syntax, err := parser.ParseFile(token.NewFileSet(), name, edit.Replace(string(text)), parser.ParseComments)
		rig.Check(t, err)
		files = append(files, sourceFile{syntax: syntax})
	}
	return files
}

func TestThisGoHasEveryHook(t *testing.T) {
	packages := map[string]bool{}
	for _, h := range append(networkHooks, hookTable...) {
		packages[h.pkg] = true
	}
	for path := range packages {
		hooks := (&plan{Mode: explored}).hooksIn(path)
		if bound, err := bindHooks(hooks, standardFiles(t, path, strings.NewReplacer())); err != nil || len(bound) != len(hooks) {
			t.Errorf("%s has %d hooks: %v", path, len(bound), err)
		}
	}
}

func TestPackageThatLacksAHookGetsNone(t *testing.T) {
	for name, edit := range map[string]*strings.Replacer{
		"renamed": strings.NewReplacer("runtime_pollWait(", "runtime_pollAwait("),
		"retyped": strings.NewReplacer("runtime_pollWait(ctx uintptr, mode int)", "runtime_pollWait(ctx uintptr, mode int32)"),
	} {
		bound, err := bindHooks(new(plan).hooksIn("internal/poll"), standardFiles(t, "internal/poll", edit))
		if len(bound) > 0 || err == nil || !strings.Contains(err.Error(), "internal/poll.runtime_pollWait") {
			t.Errorf("%s: %d hooks, and %v", name, len(bound), err)
		}
	}
}

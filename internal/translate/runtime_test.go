package translate

import (
	"bytes"
	"go/build"
	"go/parser"
	"go/token"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gmp/gmp/internal/verify/rig"
)

func TestRuntimeHoldsAllThatItImports(t *testing.T) {
	files, err := runtimeFiles()
	if err != nil {
		t.Fatal(err)
	}
	held, importers := map[string]bool{}, map[string]string{}
	for _, f := range files {
		held[path.Join(modulePath, path.Dir(f.name))] = true
		context := build.Default
		context.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(f.data)), nil }
		if path.Dir(f.name) == "internal/translate" { // only to be hashed
			continue
		}
		if built, _ := context.MatchFile("", path.Base(f.name)); !built || path.Ext(f.name) != ".go" {
			continue
		}
		syntax, err := parser.ParseFile(token.NewFileSet(), f.name, f.data, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		for _, spec := range syntax.Imports {
			importers[strings.Trim(spec.Path.Value, `"`)] = f.name
		}
	}
	for imported, importer := range importers {
		if first, _, _ := strings.Cut(imported, "/"); strings.Contains(first, ".") && !held[imported] {
			t.Errorf("%s imports %s, which internal/source.go does not embed", importer, imported)
		}
	}
	if !held[facadePath] {
		t.Error("the facade is missing")
	}
}

func TestUsersOfTheLibraryDoNotCarryItsSource(t *testing.T) {
	rig.NeedGo(t)
	program := filepath.Join(t.TempDir(), "user.exe")
	if out, err := exec.Command("go", "build", "-ldflags=-w", "-o", program, "./testdata/user").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(filepath.Join("..", "..", "mutex.go"))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{program: false, self: true} {
		binary, err := os.ReadFile(name)
		if got := bytes.Contains(binary, source); err != nil || got != want {
			t.Errorf("%s holds the source: %v (%v)", name, got, err)
		}
	}
}

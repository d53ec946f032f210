//go:build countwrites

package sharing

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/verify/rig"
)

// The counter cannot see Go's own atomics and locks, so nothing runtime-wide may be one, but for these.
var uncounted = []string{
	// Written once, or once for each runtime or trace.
	"Runtime.raiseThreadLimit", "threadLimit", "crashing", "fileTracers", "runtimesTraced", "defaultRuntime",
	"portable", "choose", "foundActivity", "foundPanic", "foundPull",
	// Pools, which Go keeps for each of its own processors.
	"guests", "headers",
	// Only in race builds.
	"ranksHeld",
}

func TestEveryRuntimeWideFieldIsCounted(t *testing.T) {
	for _, typ := range []reflect.Type{reflect.TypeFor[sched.Runtime](), reflect.TypeFor[sched.Group]()} {
		for f := range fieldsOf(typ.Name(), typ, 0) {
			if f.typ.PkgPath() != atomicsPackage && !slices.Contains(uncounted, f.name) {
				t.Errorf("%s is a %v: use a type of package atomics", f.name, f.typ)
			}
		}
	}
}

func TestEveryPackageVariableIsCounted(t *testing.T) {
	for _, dir := range []string{".", "parallel", "internal/wait", "internal/sched", "internal/sched/engine", "internal/sched/timers"} {
		files, err := filepath.Glob(filepath.Join("../../..", dir, "*.go"))
		if err != nil || len(files) == 0 {
			t.Fatalf("no source in %s: %v", dir, err)
		}
		for _, file := range files {
			if strings.HasSuffix(file, "_test.go") {
				continue
			}
			syntax, err := parser.ParseFile(token.NewFileSet(), file, nil, 0)
			rig.Check(t, err)
			for _, name := range nativeVariables(syntax) {
				if !slices.Contains(uncounted, name) {
					t.Errorf("%s: %s uses sync or sync/atomic: use a type of package atomics", file, name)
				}
			}
		}
	}
}

func nativeVariables(file *ast.File) (names []string) {
	for _, decl := range file.Decls {
		if d, ok := decl.(*ast.GenDecl); ok && d.Tok == token.VAR {
			for _, spec := range d.Specs {
				for node := range ast.Preorder(spec) {
					if id, ok := node.(*ast.Ident); ok && (id.Name == "sync" || id.Name == "atomic") {
						names = append(names, spec.(*ast.ValueSpec).Names[0].Name)
						break
					}
				}
			}
		}
	}
	return names
}

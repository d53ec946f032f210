package translate

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// To explore under -race, the detector must not see gmp's own memory or atomics: see package sched/race. So the
// runtime's packages are compiled without instrumentation. Their functions are not inlined, and say that they
// want none, since a generic one is compiled again in each package that uses it.

func (t *tool) detectsRaces() bool { return t.Mode == explored && slices.Contains(t.args, "-race") }

// schedulersOwn are the packages whose exported functions work in the scheduler's context. They
// have maps and slices that all tasks use, and Go's runtime tells the detector of those by itself.
// None of those functions may be generic: an instance's deferred call is instrumented, and must end in the context that it began in.
var schedulersOwn = family{
	modulePath + "/internal/sim/harness", modulePath + "/internal/sim/network",
	modulePath + "/internal/sim/stage", modulePath + "/internal/sim/trial",
}

// keepsContext marks one of their functions that must not.
const keepsContext = "//gmp:keepcontext"

const contextSupport = `package %s
import _ "unsafe"
//go:linkname _gmp_raceEnter gmp.raceEnter
var _gmp_raceEnter func() uintptr
//go:linkname _gmp_raceLeave gmp.raceLeave
var _gmp_raceLeave func(uintptr)
//go:norace
//go:noinline
func _gmp_enter() uintptr { if _gmp_raceEnter == nil { return 0 }; return _gmp_raceEnter() }
//go:norace
//go:noinline
func _gmp_leave(was uintptr) { if was != 0 { _gmp_raceLeave(was) } }
`

func (t *tool) compileUninstrumented(path string) error {
	fset, output := token.NewFileSet(), t.flag("-o")
	files, err := t.parse(fset)
	if err != nil {
		return err
	}
	for i, f := range files {
		e := editor{file: fset.File(f.syntax.FileStart), source: f.text}
		for _, decl := range f.syntax.Decls {
			fn, ok := decl.(*ast.FuncDecl)
			if !ok || fn.Body == nil {
				continue
			}
			// Its own line is the last, so the editor's count of lines stays right.
			e.replace(fn.Pos(), fn.Pos()+token.Pos(len("func")), text("//go:norace\n//go:noinline\n//line :%d:1\nfunc", fset.Position(fn.Pos()).Line))
			keeps := fn.Doc != nil && slices.ContainsFunc(fn.Doc.List, func(c *ast.Comment) bool { return c.Text == keepsContext })
			if schedulersOwn.has(path) && fn.Name.IsExported() && !keeps {
				e.replace(fn.Body.Lbrace, fn.Body.Lbrace+1, text("{ defer _gmp_leave(_gmp_enter());"))
			}
		}
		edited := append(fmt.Appendf(nil, "//line %s:1:1\n", e.file.Name()), e.render()...)
		if t.args[f.arg], err = t.write(fmt.Sprint(i, "_", filepath.Base(e.file.Name())), edited); err != nil {
			return err
		}
	}
	if schedulersOwn.has(path) {
		if err := t.addFile("support.go", fmt.Appendf(nil, contextSupport, files[0].syntax.Name.Name)); err != nil {
			return err
		}
	}
	t.args = slices.DeleteFunc(t.args, func(arg string) bool { return arg == "-race" })
	if err := t.run(); err != nil {
		return err
	}
	archive, err := os.ReadFile(output)
	return cmp.Or(err, os.WriteFile(output, []byte(privateInstances.Replace(string(archive))), 0o666))
}

// A package has its own copy of each instance of a generic function that it meets, and the linker keeps the largest
// for all. Of sync.Map's that is gmp's, so every package would lose its edges. gmp's therefore get other names.
var privateInstances = strings.NewReplacer("internal/sync.(*HashTrieMap[go.shape.interface {}", "internal/synC.(*HashTrieMap[go.shape.interface {}")

// raceSupport is added to Go's runtime, and fills in a race.Runtime.
var raceSupport = []byte(strings.TrimSpace(`
package runtime

import "unsafe"

//go:linkname gmpRace gmp.raceRuntime
var gmpRace struct {
	current func() uintptr
	set     func(uintptr)
	start   func(uintptr) uintptr
	renew   func()
	end     func(uintptr)
}

func init() {
	gmpRace.current = func() uintptr { return getg().racectx }
	gmpRace.set = func(context uintptr) { getg().racectx = context }
	gmpRace.renew = func() { stack := getg().stack; racemalloc(unsafe.Pointer(stack.lo), stack.hi-stack.lo) }
	gmpRace.start, gmpRace.end = racegostart, racectxend
}
`))

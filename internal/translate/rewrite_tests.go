package translate

import (
	"fmt"
	"go/ast"
	"go/types"
	"strings"
	"unicode"
	"unicode/utf8"
)

// isTest reports whether o is a function that go test would run, and we explore.
func (r *rewriter) isTest(o types.Object) bool {
	f, ok := o.(*types.Func)
	if !ok || r.Mode != explored || !isPackageLevel(f) {
		return false
	}
	rest, prefixed := strings.CutPrefix(f.Name(), "Test")
	next, _ := utf8.DecodeRuneInString(rest)
	if params := f.Signature().Params(); !prefixed || unicode.IsLower(next) || params.Len() != 1 {
		return false
	}
	p, ok := types.Unalias(f.Signature().Params().At(0).Type()).(*types.Pointer)
	return ok && isNamed(p.Elem(), facadePath, "T") && strings.HasSuffix(r.fset.Position(f.Pos()).Filename, "_test.go")
}

// A test becomes a method of a type of its own, since some code looks for its name in
// the stack. The type is exported, because an external test package may call a test.
func testType(name string) string   { return "Explored" + name }
func testMethod(name string) string { return testType(name) + "(0)." + name }

// testFunc gives go test, which needs a real testing.T, a function in its place.
func (r *rewriter) testFunc(f *ast.FuncDecl) {
	r.hasTests = true
	name, at := f.Name.Name, r.fset.Position(f.Pos())
	r.replaceNode(f.Name, text("(%s) %s", testType(name), name))
	r.declare(fmt.Sprintf("/*line :%d:1*/ type %s int; func %s(t *%[4]s_testing.T) { %[4]s.Test(t, %s) }",
		at.Line, testType(name), name, r.gmp, testMethod(name)))
}

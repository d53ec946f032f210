package translate

import (
	"fmt"
	"go/ast"
	"go/types"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/tools/go/types/typeutil"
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

var plainTestName = regexp.MustCompile(`^(Test|Benchmark)(\P{Ll}|$)`)

// plainTest makes a test or a benchmark that is not explored call itself again, as a task.
func (r *rewriter) plainTest(f *ast.FuncDecl) {
	params := f.Type.Params.List
	if r.Mode != scheduled || f.Recv != nil || f.Body == nil || !plainTestName.MatchString(f.Name.Name) || f.Name.Name == "TestMain" ||
		len(params) != 1 || len(params[0].Names) != 1 || params[0].Names[0].Name == "_" || f.Type.Results != nil || f.Type.TypeParams != nil ||
		!strings.HasSuffix(r.fset.Position(f.Pos()).Filename, "_test.go") {
		return
	}
	r.hasPlainTests = true
	r.prepend(f.Body, text("if %[1]sinTask != nil && %[1]sinTask(func() { %[2]s(%[3]s) }) { return };", supportPrefix, f.Name.Name, params[0].Names[0].Name))
}

func (r *rewriter) plainSubtest(call *ast.CallExpr) {
	if f, _ := typeutil.Callee(r.info, call).(*types.Func); f != nil && r.Mode == scheduled && len(call.Args) > 0 {
		switch last := call.Args[len(call.Args)-1]; f.FullName() {
		case "(*testing.T).Run", "(*testing.B).Run", "(*testing.B).RunParallel":
			if _, isFunc := r.info.TypeOf(last).Underlying().(*types.Signature); isFunc {
				r.wrap(last, "InTask", "")
			}
		}
	}
}

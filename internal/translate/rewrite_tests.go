package translate

import (
	"go/ast"
	"go/types"
	"regexp"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// In a real-time run, package testing stays native. For explored tests, see rewrite_testing.go.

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

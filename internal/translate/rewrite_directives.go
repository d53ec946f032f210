package translate

import (
	"errors"
	"fmt"
	"go/ast"
	"strings"

	"github.com/gmp/gmp/internal/sim/harness"
)

// directives has the worker told of those on the file's tests. One that would do nothing is refused.
func (r *rewriter) directives() {
	if r.Mode != explored || r.info == nil || !strings.HasSuffix(r.file.Name(), "_test.go") {
		return
	}
	tests := map[*ast.CommentGroup]string{}
	for _, decl := range r.syntax.Decls {
		if f, ok := decl.(*ast.FuncDecl); ok && f.Recv == nil && isTestName(f.Name.Name) {
			tests[f.Doc] = f.Name.Name
		}
	}
	for _, group := range r.syntax.Comments {
		var arguments string
		for _, c := range group.List {
			if !strings.HasPrefix(c.Text, harness.DirectivePrefix) {
				continue
			}
			err := harness.CheckDirective(c.Text)
			if tests[group] == "" {
				err = errors.New("it belongs in the comment just above a Test function")
			}
			if err != nil {
				r.refusals = append(r.refusals, fmt.Errorf("%s: %s: %w", r.fset.Position(c.Pos()), c.Text, err))
			}
			arguments += fmt.Sprintf(", %q", c.Text)
		}
		if arguments != "" {
			r.declare(fmt.Sprintf("func init() { %s.Direct(%s%s) }", r.gmp, tests[group], arguments))
		}
	}
}

func isTestName(name string) bool {
	return strings.HasPrefix(name, "Test") && plainTestName.MatchString(name) && name != "TestMain"
}

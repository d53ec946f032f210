package translate

import (
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/types/typeutil"
)

// insertions numbers the keys that are put into maps. Addresses differ from run to run,
// so ranging over a map sorts pointers by when they were first seen.
func (r *rewriter) insertions(targets ...ast.Expr) {
	for _, target := range targets {
		if index, ok := ast.Unparen(target).(*ast.IndexExpr); ok {
			r.mapKey(index.X, index.Index)
		}
	}
}

func (r *rewriter) mapLiteral(literal *ast.CompositeLit) {
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			if inner, ok := pair.Key.(*ast.CompositeLit); !ok || inner.Type != nil {
				r.mapKey(literal, pair.Key)
			}
		}
	}
}

func (r *rewriter) mapKey(m, key ast.Expr) {
	if r.Mode == scheduled || len(termsOf[*types.Map](r.info.TypeOf(m))) == 0 {
		return
	}
	if tv := r.info.Types[key]; tv.Type != nil && tv.Value == nil && !r.isUntyped(key) && hasIdentity(tv.Type) {
		r.wrap(key, "Key", "")
	}
}

// mapWrites has each of the statements that writes to a map say so afterwards, if the map is plain to name again.
func (r *rewriter) mapWrites(statements []ast.Stmt) {
	if r.Mode != explored || r.standard {
		return
	}
	for _, statement := range statements {
		var target ast.Expr
		switch s := statement.(type) {
		case *ast.AssignStmt:
			if len(s.Lhs) == 1 {
				target = s.Lhs[0]
			}
		case *ast.IncDecStmt:
			target = s.X
		case *ast.ExprStmt:
			if call, ok := s.X.(*ast.CallExpr); ok && typeutil.Callee(r.info, call) == types.Universe.Lookup("delete") {
				target = &ast.IndexExpr{X: call.Args[0]}
			}
		}
		if index, ok := target.(*ast.IndexExpr); ok && r.isPlainName(index.X) && len(termsOf[*types.Map](r.info.TypeOf(index.X))) > 0 {
			r.replaceNode(statement, whole(statement), text("; %s.Wrote(%s)", r.gmp, types.ExprString(index.X)))
		}
	}
}

// isPlainName reports whether e is a variable of this package, or a field of one.
func (r *rewriter) isPlainName(e ast.Expr) bool {
	if s, ok := e.(*ast.SelectorExpr); ok {
		return r.isPlainName(s.X)
	}
	id, _ := e.(*ast.Ident)
	_, isVariable := r.info.Uses[id].(*types.Var)
	return isVariable
}

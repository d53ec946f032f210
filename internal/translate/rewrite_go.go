package translate

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// A capture is an operand of a go statement, which is evaluated before the task starts.
type capture struct {
	ast.Expr
	untypedBool bool
}

// goStmt turns go f(x) into { a, b := f, x; Go(func() { a(b) }) }. What needs no
// evaluating stays in the call, where it gets its type as it did before.
func (r *rewriter) goStmt(s *ast.GoStmt) {
	call := s.Call
	if f, ok := r.info.TypeOf(call.Fun).(*types.Signature); ok && r.isFunction(call.Fun) && !r.isBuiltin(call.Fun) && f.Params().Len()+f.Results().Len() == 0 {
		r.replaceNode(s, text("%s.GoFrom(%q, ", r.gmp, r.path), whole(call.Fun), text(")"))
		return
	}
	var captures []capture
	for _, operand := range append([]ast.Expr{call.Fun}, call.Args...) {
		captures = append(captures, r.captures(operand)...)
	}
	var before, body []piece
	at := call.Pos()
	for i, c := range captures {
		names := []string{fmt.Sprint(r.gmp, "a", i)}
		if results, ok := r.info.TypeOf(c.Expr).(*types.Tuple); ok {
			for j := 1; j < results.Len(); j++ {
				names = append(names, fmt.Sprint(names[0], "_", j))
			}
		}
		use := strings.Join(names, ", ")
		before = append(before, text("%s := ", use), whole(c), text("; "))
		if c.untypedBool {
			use += " == " + untypedTrue
		}
		body, at = append(body, span(at, c.Pos()), text("%s", use)), c.End()
	}
	r.replaceNode(s, slices.Concat([]piece{text("{ ")}, r.together(captures, before),
		[]piece{lineOf(s.Go), text("%s.GoCall(%q, func() { ", r.gmp, r.path)}, body, []piece{span(at, call.End()), text(" }) }")})...)
}

// together joins the assignments into one, if it can. The compiler then reads variables
// and makes calls in the same order as it does for a call's arguments.
func (r *rewriter) together(captures []capture, apart []piece) []piece {
	var names []string
	var values []piece
	for i, c := range captures {
		if _, many := r.info.TypeOf(c.Expr).(*types.Tuple); many {
			return apart
		}
		names, values = append(names, fmt.Sprint(r.gmp, "a", i)), append(values, text(", "), whole(c))
	}
	if len(captures) == 0 {
		return nil
	}
	values[0] = text("%s := ", strings.Join(names, ", "))
	return append(values, text("; "))
}

func (r *rewriter) captures(e ast.Expr) []capture {
	tv := r.info.Types[e]
	switch {
	case tv.Value != nil || tv.IsNil() || r.isFunction(e):
		return nil
	case r.uintptrOperand(e) != nil: // within the call, the conversion keeps its object alive
		return r.captures(r.uintptrOperand(e))
	case !r.isUntyped(e):
		return []capture{{Expr: e}}
	}
	// An untyped expression that is not constant holds a comparison or a shift.
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		if e.Op != token.NOT {
			return r.captures(e.X)
		}
	case *ast.BinaryExpr:
		if e.Op.Precedence() > token.EQL.Precedence() {
			return append(r.captures(e.X), r.captures(e.Y)...)
		}
	case *ast.CallExpr:
		var all []capture
		for _, arg := range e.Args {
			all = append(all, r.captures(arg)...)
		}
		return all
	}
	return []capture{{e, true}}
}

// isFunction reports whether e is a function that is known without evaluating anything.
// It may be built in, or generic.
func (r *rewriter) isFunction(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.FuncLit:
		return true
	case *ast.IndexExpr:
		return r.isFunction(e.X)
	case *ast.IndexListExpr:
		return r.isFunction(e.X)
	}
	switch r.object(e).(type) {
	case *types.Func, *types.Builtin:
		return true
	}
	return false
}

func (r *rewriter) isBuiltin(e ast.Expr) bool { return r.info.Types[e].IsBuiltin() }

// uintptrOperand returns p, if e is uintptr(p) of an unsafe.Pointer.
func (r *rewriter) uintptrOperand(e ast.Expr) ast.Expr {
	is := func(e ast.Expr, kind types.BasicKind) bool {
		return slices.Contains(terms(r.info.TypeOf(e)), types.Type(types.Typ[kind]))
	}
	if c, ok := ast.Unparen(e).(*ast.CallExpr); ok && r.info.Types[c.Fun].IsType() && is(c, types.Uintptr) && is(c.Args[0], types.UnsafePointer) {
		return c.Args[0]
	}
	return nil
}

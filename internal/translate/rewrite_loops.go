package translate

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

func (r *rewriter) rangeStmt(s *ast.RangeStmt) {
	t := r.info.TypeOf(s.X)
	switch {
	case len(termsOf[*types.Chan](t)) > 0:
		r.iterate(s, r.from(s.X, "Range"), piece{}, s.Key)
	case r.Mode != scheduled && len(termsOf[*types.Map](t)) > 0:
		r.iterate(s, []piece{text("%s.RangeMap(", r.gmp), whole(s.X), text(")")}, r.checkpoint(), s.Key, s.Value)
	case len(termsOf[*types.Signature](t)) > 0 || isInteger(t) && !r.standard && !r.countsBriefly(s.Key, s.X, s.Body) || r.mayBeLong(s.Body):
		r.checkpointIn(s.Body)
	}
}

func isInteger(t types.Type) bool {
	return slices.ContainsFunc(termsOf[*types.Basic](t), func(b *types.Basic) bool { return b.Info()&types.IsInteger != 0 })
}

// iterate makes a range loop a three-clause one, whose variables are shared or not in
// the same versions of Go. begin returns an iterator, and a zero for each variable.
func (r *rewriter) iterate(s *ast.RangeStmt, begin []piece, checkpoint piece, variables ...ast.Expr) {
	var declared, addresses string
	var left, right []piece
	for i, v := range variables {
		name := fmt.Sprint(r.gmp, "v", i)
		if id, ok := v.(*ast.Ident); v == nil || ok && id.Name == "_" {
			// It has only our name.
		} else if s.Tok == token.DEFINE {
			name = id.Name
		} else {
			left, right = append(left, text(", "), whole(v)), append(right, text(", "), text("%s", name))
		}
		declared, addresses = declared+", "+name, addresses+"&"+name+", "
	}
	pieces := slices.Concat([]piece{text("for %si%s := ", r.gmp, declared)}, begin,
		[]piece{text("; "), lineOf(s.For), text("%si.Next(%s); { ", r.gmp, addresses), checkpoint})
	if len(left) > 0 {
		right[0] = text(" = ")
		pieces = slices.Concat(pieces, left[1:], right, []piece{text(";")})
	}
	r.replace(s.For, s.Body.Lbrace+1, pieces...)
}

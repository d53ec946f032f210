package translate

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// untypedTrue is true in a scope that may have declared its own.
const untypedTrue = "(0 == 0)"

func (r *rewriter) send(s *ast.SendStmt, method string) []piece {
	return []piece{text("%s.To(", r.gmp), whole(s.Chan), text(").%s(", method), whole(s.Value), text(")")}
}

// from calls a method of the facade's Receiver for c.
func (r *rewriter) from(c ast.Expr, method string) []piece {
	function := "From"
	if r.mayBeLibrarys(c) {
		function = "FromAny"
	}
	return []piece{text("%s.%s(", r.gmp, function), whole(c), text(").%s()", method)}
}

// mayBeLibrarys reports whether c could be a timer's channel or a context's. Those are
// receive-only, which no conversion undoes.
func (r *rewriter) mayBeLibrarys(c ast.Expr) bool {
	channel := channelOf(r.info.TypeOf(c))
	if channel == nil {
		return true
	}
	elem := types.Unalias(channel.Elem())
	_, generic := elem.(*types.TypeParam)
	return channel.Dir() == types.RecvOnly &&
		(generic || isNamed(elem, "time", "Time") || isEmptyStruct(elem))
}

func (r *rewriter) receive(e *ast.UnaryExpr) {
	results, _ := r.info.TypeOf(e).(*types.Tuple) // nil also if cgo hides the element's type
	switch {
	case !r.commaOK[e]:
		r.replaceNode(e, r.from(e.X, "Recv")...)
	case results == nil || types.AssignableTo(types.Typ[types.Bool], results.At(1).Type()):
		r.replaceNode(e, r.from(e.X, "RecvOK")...)
	default:
		r.replaceNode(e, append([]piece{text("<-")}, r.from(e.X, "Relay")...)...)
	}
}

func (r *rewriter) builtinCall(call *ast.CallExpr) {
	builtin, ok := r.object(call.Fun).(*types.Builtin)
	if !ok || len(call.Args) != 1 && builtin.Name() != "make" {
		return
	}
	c := call.Args[0]
	channel := channelOf(r.info.TypeOf(c))
	switch name := builtin.Name(); {
	case name == "close" && channel == nil && len(terms(r.info.TypeOf(c))) > 1:
		r.refuse(call, "close of a type parameter whose channels differ in their elements")
	case name == "close":
		r.replaceNode(call.Fun, text("%s.Close", r.gmp))
	case channel == nil:
	case name == "make" && r.Mode != scheduled:
		r.wrap(call, "Made", "")
	case name == "len" && channel.Dir() == types.SendOnly:
		r.replaceNode(call, text("%s.To(", r.gmp), whole(c), text(").Len()"))
	case name == "len":
		r.replaceNode(call, r.from(c, "Len")...)
	case name == "cap" && r.mayBeLibrarys(c):
		r.replaceNode(call, r.from(c, "Cap")...)
	}
}

// selectStmt makes a switch, to which labels, break and the rules for terminating
// statements apply alike. Its header evaluates the operands, in order.
func (r *rewriter) selectStmt(s *ast.SelectStmt) {
	var names, operands []piece
	var cases []string // their variables
	hasDefault := false
	selection := r.gmp + ".Select()"
	for _, stmt := range s.Body.List {
		clause := stmt.(*ast.CommClause)
		if clause.Comm == nil {
			hasDefault = true
			continue
		}
		name := fmt.Sprint(r.gmp, "c", len(cases))
		if len(cases) > 0 {
			names, operands = append(names, text(", ")), append(operands, text(", "))
		}
		operand, outcome := r.commClause(clause.Comm, name)
		names, operands = append(names, text("%s", name)), slices.Concat(operands, []piece{lineOf(clause.Case)}, operand)
		r.replace(clause.Case, clause.Colon+1, append([]piece{text("case %d: ", len(cases))}, outcome...)...)
		cases, selection = append(cases, name), name+".Add("+selection+")"
	}
	chosen, otherwise := selection+".Poll()", ""
	switch {
	case !hasDefault:
		chosen, otherwise = selection+".Wait()", " default: select {};"
	case len(cases) == 1:
		chosen = cases[0] + ".Poll()"
	}
	if len(cases) > 1 && r.Mode == scheduled {
		choice := r.gmp + "k"
		names, operands = append(names, text(", %s", choice)), append(operands, text(", %s.Choice(0)", r.gmp))
		chosen = glanceFirst(choice, cases, chosen)
	}
	header := []piece{text("switch ")}
	if len(cases) > 0 {
		header = slices.Concat(header, names, []piece{text(" := ")}, operands, []piece{text("; "), lineOf(s.Select)})
	}
	r.replace(s.Select, s.Body.Lbrace+1, append(header, text("%s {%s", chosen, otherwise))...)
}

// glanceFirst returns an expression that tries one case that looks ready, before the full select.
func glanceFirst(choice string, cases []string, full string) string {
	var looks, tries []string
	for i, c := range cases {
		looks, tries = append(looks, c+".Look()"), append(tries, fmt.Sprintf("%s == %d && %s.Try()", choice, i, c))
	}
	return fmt.Sprintf("%[1]s.Index(%[1]s.Glance(%s) && (%s) || %[1]s.Set(%[4]s))", choice, strings.Join(looks, ", "), strings.Join(tries, " || "), full)
}

// commClause returns the value of a case's variable, and what to do first if it is chosen.
func (r *rewriter) commClause(comm ast.Stmt, name string) (operand, outcome []piece) {
	receive := func(e ast.Expr) []piece {
		op := ast.Unparen(e).(*ast.UnaryExpr)
		r.inSelect[op] = true
		return r.from(op.X, "Case")
	}
	switch comm := comm.(type) {
	case *ast.SendStmt:
		r.inSelect[comm] = true
		return r.send(comm, "Case"), nil
	case *ast.ExprStmt:
		return receive(comm.X), []piece{text("%s.Take();", name)}
	}
	assign := comm.(*ast.AssignStmt)
	left := span(assign.Pos(), assign.Lhs[len(assign.Lhs)-1].End())
	// The left side may select too, so it is evaluated after Take.
	switch both := len(assign.Lhs) == 2; {
	case assign.Tok == token.DEFINE && both:
		outcome = []piece{left, text(" := %s.TakeOK();", name)}
	case assign.Tok == token.DEFINE:
		outcome = []piece{left, text(" := %s.Take();", name)}
	case both:
		outcome = []piece{text("%[1]sv, %[1]sok := %[1]s.TakeOK(); ", name), left, text(" = %[1]sv, %[1]sok == %[2]s;", name, untypedTrue)}
	default:
		outcome = []piece{text("%[1]sv := %[1]s.Take(); ", name), left, text(" = %sv;", name)}
	}
	return receive(assign.Rhs[0]), outcome
}

package translate

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// terms returns t's underlying type or, for a type parameter, every one that its
// constraint names.
func terms(t types.Type) []types.Type {
	if p, ok := types.Unalias(t).(*types.TypeParam); ok {
		return constraintTerms(p.Constraint())
	}
	if t == nil {
		return nil
	}
	return []types.Type{t.Underlying()}
}

func constraintTerms(t types.Type) (all []types.Type) {
	switch t := t.Underlying().(type) {
	case *types.Interface:
		for embedded := range t.EmbeddedTypes() {
			all = append(all, constraintTerms(embedded)...)
		}
	case *types.Union:
		for term := range t.Terms() {
			all = append(all, constraintTerms(term.Type())...)
		}
	default:
		all = append(all, t)
	}
	return all
}

// termsOf returns the terms of t that are a K.
func termsOf[K types.Type](t types.Type) (matching []K) {
	for _, term := range terms(t) {
		if k, ok := term.(K); ok {
			matching = append(matching, k)
		}
	}
	return matching
}

// channelOf returns nil unless t is only channels, of one element type. Its direction
// is the first that is restricted.
func channelOf(t types.Type) *types.Chan {
	channels := termsOf[*types.Chan](t)
	if len(channels) == 0 || len(channels) < len(terms(t)) ||
		slices.ContainsFunc(channels, func(c *types.Chan) bool { return !types.Identical(c.Elem(), channels[0].Elem()) }) {
		return nil
	}
	return channels[max(0, slices.IndexFunc(channels, func(c *types.Chan) bool { return c.Dir() != types.SendRecv }))]
}

func isNamed(t types.Type, path, name string) bool {
	n, ok := types.Unalias(t).(*types.Named)
	return ok && n.Obj().Name() == name && n.Obj().Pkg() != nil && n.Obj().Pkg().Path() == path
}

func isEmptyStruct(t types.Type) bool { return types.Identical(t, types.NewStruct(nil, nil)) }

func isPointer(t types.Type) bool { return len(termsOf[*types.Pointer](t)) > 0 }

func isPackageLevel(o types.Object) bool { return o.Pkg() != nil && o.Parent() == o.Pkg().Scope() }

// mentions reports whether a part of t, as it would be written, satisfies is.
func mentions(t types.Type, is func(types.Type) bool) bool {
	if is(t) {
		return true
	}
	switch t := types.Unalias(t).(type) {
	case interface{ Elem() types.Type }:
		return mentions(t.Elem(), is)
	case *types.Signature:
		return mentions(t.Params(), is) || mentions(t.Results(), is)
	case *types.Tuple:
		for v := range t.Variables() {
			if mentions(v.Type(), is) {
				return true
			}
		}
	}
	return false
}

// hasIdentity reports whether values of type t may be compared by address.
func hasIdentity(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return t.Kind() == types.UnsafePointer
	case *types.Array:
		return hasIdentity(t.Elem())
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool { return hasIdentity(f.Type()) })
	}
	return true
}

// packageName returns nil unless e names an import.
func (c *checked) packageName(e ast.Expr) *types.PkgName {
	id, _ := e.(*ast.Ident)
	name, _ := c.info.Uses[id].(*types.PkgName)
	return name
}

// object returns what e names, if it is a name or a qualified name.
func (c *checked) object(e ast.Expr) types.Object {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return c.info.Uses[e]
	case *ast.SelectorExpr:
		if c.packageName(e.X) != nil {
			return c.info.Uses[e.Sel]
		}
	}
	return nil
}

// isUntyped reports whether e takes its type from where it stands. The checker
// records only the type that it took.
func (c *checked) isUntyped(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.BasicLit:
		return true
	case *ast.UnaryExpr:
		return e.Op != token.ARROW && e.Op != token.AND && c.isUntyped(e.X)
	case *ast.BinaryExpr:
		isComparison := e.Op.Precedence() == token.EQL.Precedence()
		return isComparison || c.isUntyped(e.X) && (isShift(e) || c.isUntyped(e.Y))
	case *ast.CallExpr:
		b, ok := c.object(e.Fun).(*types.Builtin)
		return ok && slices.Contains([]string{"min", "max", "real", "imag", "complex"}, b.Name()) &&
			!slices.ContainsFunc(e.Args, func(arg ast.Expr) bool { return !c.isUntyped(arg) })
	}
	o := c.object(e)
	if o == nil {
		return false
	}
	basic, ok := o.Type().(*types.Basic)
	return ok && basic.Info()&types.IsUntyped != 0
}

func isShift(e *ast.BinaryExpr) bool { return e.Op == token.SHL || e.Op == token.SHR }

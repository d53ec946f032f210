package translate

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// A check is a load and a branch, by which code that waits for nothing still gives way. It goes in
// each loop that may be long, and at the start of each function that may call itself. The rules for
// the standard library need no types, so that native packages need not be checked.

// pullsFromRuntime finds a declaration that is linked to one of Go's runtime.
var pullsFromRuntime = regexp.MustCompile(`(?m)^//go:linkname \S+ (runtime|sync|sync/atomic)\.`)

// linksToProcPin finds one of those, by its own name, that pins the goroutine to Go's processor or unpins it.
var linksToProcPin = regexp.MustCompile(`(?m)^//go:linkname (\S+) (?:runtime\.|sync\.runtime_|sync/atomic\.runtime_)proc(Pin|Unpin)\b`)

// unsafeToSwitch are the pragmas of functions that get no check.
var unsafeToSwitch = []string{"//go:nosplit", "//go:norace", "//go:nowritebarrier", "//go:systemstack", "//go:uintptr", "//go:cgo_unsafe_args"}

func forbidsChecks(decl ast.Decl) bool {
	f, ok := decl.(*ast.FuncDecl)
	return ok && f.Doc != nil && slices.ContainsFunc(f.Doc.List, func(c *ast.Comment) bool {
		return slices.ContainsFunc(unsafeToSwitch, func(pragma string) bool { return strings.HasPrefix(c.Text, pragma) })
	})
}

// checkpoint returns the statement. On a stage there is no time, so the user's own loops are counted instead.
func (r *rewriter) checkpoint() piece {
	switch {
	case r.noChecks:
		return piece{}
	case r.Mode != scheduled && !r.standard:
		return text("%s.CountedLoop();", r.gmp)
	}
	r.usesCheck = true
	return text("%s", checkCall)
}

func (r *rewriter) checkpointIn(body *ast.BlockStmt) {
	if !r.noChecks {
		r.prepend(body, r.checkpoint())
	}
}

// addCheck deals with n, unless it is a range statement whose type is known.
func (r *rewriter) addCheck(n ast.Node) {
	switch n := n.(type) {
	case *ast.FuncDecl:
		if n.Body != nil && r.recursive[n.Name.Name] {
			r.checkpointIn(n.Body)
		}
	case *ast.AssignStmt: // a closure can call itself only through a variable that is declared already
		if f, ok := n.Rhs[0].(*ast.FuncLit); ok && n.Tok == token.ASSIGN && slices.Contains(callees(f.Body), calleeName(n.Lhs[0])) {
			r.checkpointIn(f.Body)
		}
	case *ast.ForStmt:
		if r.mayBeLong(n) || !r.isBounded(n) {
			r.checkpointIn(n.Body)
		}
	case *ast.RangeStmt:
		if r.info == nil && r.mayBeLong(n.Body) {
			r.checkpointIn(n.Body)
		}
	case *ast.BranchStmt:
		if n.Tok == token.GOTO && !r.noChecks && r.labels[n.Label.Name] {
			r.replaceNode(n, text("{ "), r.checkpoint(), whole(n), text(" }"))
		}
	case *ast.LabeledStmt:
		r.labels[n.Label.Name] = true // so a goto from here on goes backwards
	}
}

// mayBeLong is false for a loop, or a body, with no other loop and only brief calls. One pass of that over
// something in memory is soon done, and the compiler's idioms for it are worth keeping.
func (c *checked) mayBeLong(loop ast.Node) bool {
	for n := range ast.Preorder(loop) {
		switch n := n.(type) {
		case *ast.RangeStmt, *ast.ForStmt:
			if n != loop {
				return true
			}
		case *ast.CallExpr:
			if !c.isBrief(n.Fun) {
				return true
			}
		}
	}
	return false
}

// briefPackages have only functions that are a few instructions, or a pass over their arguments.
var briefPackages = []string{"bits", "cmp", "math", "utf8"}

// isBrief goes by name, so it takes a variable called bits for the package. The monitor covers that.
func (c *checked) isBrief(function ast.Expr) bool {
	switch f := function.(type) {
	case *ast.Ident:
		return types.Universe.Lookup(f.Name) != nil || c.brief[f.Name]
	case *ast.SelectorExpr:
		id, ok := f.X.(*ast.Ident)
		return ok && slices.Contains(briefPackages, id.Name)
	}
	return false
}

// findBrief notes the package's types, whose calls are conversions, and its functions that have no loop and
// only brief calls. A method's name does not say whose it is.
func (c *checked) findBrief(files []sourceFile) {
	c.brief = map[string]bool{}
	var functions []*ast.FuncDecl
	for _, f := range files {
		for _, decl := range f.syntax.Decls {
			switch d := decl.(type) {
			case *ast.FuncDecl:
				if d.Recv == nil && d.Body != nil {
					functions = append(functions, d)
				}
			case *ast.GenDecl:
				for _, spec := range d.Specs {
					if t, ok := spec.(*ast.TypeSpec); ok {
						c.brief[t.Name.Name] = true
					}
				}
			}
		}
	}
	for found := true; found; { // each that is found may make its callers brief
		found = false
		for _, f := range functions {
			if !c.brief[f.Name.Name] && !c.mayBeLong(f.Body) {
				c.brief[f.Name.Name], found = true, true
			}
		}
	}
}

// shortLoop is the greatest bound of a loop that is taken to be brief.
const shortLoop = 1 << 16

// isBounded reports whether a loop that calls nothing ends within a pass over memory. In the
// standard library they all do, if they have a condition.
func (r *rewriter) isBounded(loop *ast.ForStmt) bool {
	if r.standard {
		return loop.Cond != nil
	}
	cond, compares := loop.Cond.(*ast.BinaryExpr)
	step, steps := loop.Post.(*ast.IncDecStmt)
	return compares && steps && cond.Op == token.LSS && step.Tok == token.INC && calleeName(cond.X) == calleeName(step.X) &&
		r.countsBriefly(step.X, cond.Y, loop.Body)
}

// countsBriefly is isBounded for a loop that counts up to bound. counter may be nil.
func (r *rewriter) countsBriefly(counter, bound ast.Expr, body *ast.BlockStmt) bool {
	if call, ok := bound.(*ast.CallExpr); ok && calleeName(call.Fun) == "len" {
		return true
	}
	if r.info == nil {
		return false
	}
	if value := r.info.Types[bound].Value; value != nil && constant.Compare(value, token.LEQ, constant.MakeInt64(shortLoop)) {
		return true
	}
	for n := range ast.Preorder(body) {
		if index, ok := n.(*ast.IndexExpr); ok && growsWith(index.Index, calleeName(counter)) && len(termsOf[*types.Map](r.info.TypeOf(index.X))) == 0 {
			return true
		}
	}
	return false
}

// growsWith reports whether e is the variable, or a sum that has it as a term.
func growsWith(e ast.Expr, variable string) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e.Name == variable
	case *ast.BinaryExpr:
		return e.Op == token.ADD && (growsWith(e.X, variable) || growsWith(e.Y, variable))
	}
	return false
}

// calleeName returns the last name in e, or "".
func calleeName(e ast.Expr) string {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	case *ast.IndexExpr:
		return calleeName(e.X)
	case *ast.IndexListExpr:
		return calleeName(e.X)
	}
	return ""
}

func callees(body ast.Node) (names []string) {
	for n := range ast.Preorder(body) {
		if call, ok := n.(*ast.CallExpr); ok {
			names = append(names, calleeName(call.Fun))
		}
	}
	return names
}

// findRecursion returns names of functions, at least one in each cycle of calls within the package.
// It goes by name alone, so it also finds a method that only passes its call on. Those, and others
// with one statement, are left out if they can be: a check would keep them from being inlined.
func findRecursion(files []sourceFile) map[string]bool {
	calls := map[string][]string{}
	var names []string
	for _, f := range files {
		for _, decl := range f.syntax.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body != nil {
				called := callees(fn.Body)
				if self := slices.Index(called, fn.Name.Name); self >= 0 && len(fn.Body.List) == 1 && !slices.Contains(called[self+1:], fn.Name.Name) {
					called = slices.Delete(called, self, self+1)
				}
				names, calls[fn.Name.Name] = append(names, fn.Name.Name), append(calls[fn.Name.Name], called...)
			}
		}
	}
	recursive, seen, open := map[string]bool{}, map[string]bool{}, map[string]bool{}
	var visit func(name string)
	visit = func(name string) {
		if open[name] {
			recursive[name] = true
		} else if !seen[name] {
			seen[name], open[name] = true, true
			for _, callee := range calls[name] {
				visit(callee)
			}
			open[name] = false
		}
	}
	for _, name := range names {
		visit(name)
	}
	return recursive
}

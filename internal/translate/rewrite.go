package translate

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/build/constraint"
	"go/token"
	"go/types"
	"go/version"
	"slices"
	"strings"
)

// A mode is how much of a program is put under gmp's control.
type mode uint8

const (
	scheduled mode = iota // whatever waits
	seeded                // and whatever could differ between runs
	explored              // and its tests
)

// leastVersion lets a file call generic functions, and changes the meaning of none
// that was written for an older one.
const leastVersion = "go1.21"

// A rewriter translates one file.
type rewriter struct {
	editor
	*checked
	syntax *ast.File
	gmp    string // the facade's name here, and the start of every name that we declare

	inSelect map[ast.Node]bool // operations that their select has dealt with
	commaOK  map[ast.Expr]bool
	swapped  map[*ast.Ident]bool
	appendix []string // declarations to add
	refusals []error
	noChecks bool            // in the current declaration
	labels   map[string]bool // seen so far in it
}

// rewrite returns the translation of a file, or nil if it needs none.
func rewrite(pkg *checked, syntax *ast.File, source []byte) ([]byte, error) {
	r := &rewriter{
		editor:  editor{file: pkg.fset.File(syntax.FileStart), source: source},
		checked: pkg, syntax: syntax, gmp: "_gmp",
		inSelect: map[ast.Node]bool{}, commaOK: map[ast.Expr]bool{}, swapped: map[*ast.Ident]bool{},
	}
	translated := pkg.info != nil
	for translated && (bytes.Contains(source, []byte(r.gmp)) || pkg.types.Scope().Lookup(r.gmp) != nil) {
		r.gmp += "x"
	}
	for _, decl := range syntax.Decls {
		r.noChecks, r.labels = pkg.linksNames || !pkg.givesWay() || forbidsChecks(decl), map[string]bool{}
		if translated {
			r.insertInTesting(decl)
			ast.Inspect(decl, r.visit)
			continue
		}
		for n := range ast.Preorder(decl) {
			r.addCheck(n)
			r.hook(n)
			if f, ok := n.(*ast.FuncDecl); ok {
				r.plainTest(f)
			}
		}
	}
	r.directives()
	// The user's packages all import the facade, so that it is initialized before them.
	if len(r.refusals) > 0 || len(r.edits)+len(r.appendix) == 0 && (pkg.standard || !translated) {
		return nil, errors.Join(r.refusals...)
	}
	header := ""
	if translated {
		r.fixImports()
		header = r.raiseVersion()
	}
	header += "//line " + r.file.Name() + ":1:1\n"
	return slices.Concat([]byte(header), r.render(), []byte("\n"+strings.Join(r.appendix, "\n")+"\n")), nil
}

func (r *rewriter) visit(n ast.Node) bool {
	if r.inSelect[n] {
		return true
	}
	r.addCheck(n)
	r.hook(n)
	switch n := n.(type) {
	case *ast.FuncDecl:
		r.funcDecl(n)
	case *ast.GoStmt:
		r.goStmt(n)
	case *ast.SendStmt:
		r.replaceNode(n, r.send(n, "Send")...)
	case *ast.UnaryExpr:
		if n.Op == token.ARROW {
			r.receive(n)
		}
	case *ast.SelectStmt:
		r.selectStmt(n)
	case *ast.CallExpr:
		r.builtinCall(n)
		r.plainSubtest(n)
	case *ast.BlockStmt:
		r.mapWrites(n.List)
	case *ast.CaseClause:
		r.mapWrites(n.Body)
	case *ast.CommClause:
		r.mapWrites(n.Body)
	case *ast.RangeStmt:
		r.rangeStmt(n)
	case *ast.AssignStmt:
		r.insertions(n.Lhs...)
		r.commaOK[ast.Unparen(n.Rhs[0])] = len(n.Lhs) > len(n.Rhs)
	case *ast.ValueSpec:
		if len(n.Values) == 1 {
			r.commaOK[ast.Unparen(n.Values[0])] = len(n.Names) > 1
		}
	case *ast.IncDecStmt:
		r.insertions(n.X)
	case *ast.CompositeLit:
		r.mapLiteral(n)
	case *ast.SelectorExpr:
		r.name(n, n.Sel)
		ast.Inspect(n.X, r.visit)
		return false
	case *ast.Ident:
		r.name(n, n)
	}
	return true
}

func (r *rewriter) funcDecl(f *ast.FuncDecl) {
	switch {
	case f.Recv != nil || f.Body == nil:
	case f.Name.Name == "main" && r.types.Name() == "main" && r.Mode != explored:
		r.prepend(f.Body, text("if %s.Main(main) { return };", r.gmp))
	default:
		r.plainTest(f)
	}
}

func (r *rewriter) prepend(block *ast.BlockStmt, pieces ...piece) {
	r.replace(block.Lbrace, block.Lbrace+1, append([]piece{span(block.Lbrace, block.Lbrace+1)}, pieces...)...)
}

// wrap passes e to a function of the facade, after any leading arguments.
func (r *rewriter) wrap(e ast.Expr, function, leading string) {
	r.replaceNode(e, text("%s.%s(%s", r.gmp, function, leading), whole(e), text(")"))
}

func (r *rewriter) declare(declaration string) {
	if !slices.Contains(r.appendix, declaration) {
		r.appendix = append(r.appendix, declaration)
	}
}

func (r *rewriter) refuse(n ast.Node, format string, args ...any) {
	r.refusals = append(r.refusals, fmt.Errorf("%s: cannot translate: %s", r.fset.Position(n.Pos()), fmt.Sprintf(format, args...)))
}

// fixImports adds ours, and blanks those whose every use has been swapped.
func (r *rewriter) fixImports() {
	r.replaceNode(r.syntax.Name, whole(r.syntax.Name), text("; import %s %q", r.gmp, facadePath))
	r.declare(fmt.Sprintf("var _ = %s.Go", r.gmp))

	used := map[types.Object]bool{}
	usedBare := map[string]bool{}
	ast.Inspect(r.syntax, func(n ast.Node) bool {
		id, _ := n.(*ast.Ident)
		if s, ok := n.(*ast.SelectorExpr); ok {
			if name := r.packageName(s.X); name != nil {
				used[name] = used[name] || !r.swapped[s.Sel]
				return false
			}
		} else if o := r.info.Uses[id]; o != nil && isPackageLevel(o) && !r.swapped[id] {
			usedBare[o.Pkg().Path()] = true
		}
		return true
	})
	for _, spec := range r.syntax.Imports {
		name := r.info.PkgNameOf(spec)
		if name != nil && name.Name() != "_" && !used[name] && !(name.Name() == "." && usedBare[name.Imported().Path()]) {
			r.replaceNode(spec, text("_ "), whole(spec.Path))
		}
	}
}

// raiseVersion returns the build line that an old file needs, and disarms its own,
// which is known to hold.
func (r *rewriter) raiseVersion() string {
	if v := r.info.FileVersions[r.syntax]; v == "" || version.Compare(v, leastVersion) >= 0 {
		return ""
	}
	for _, group := range r.syntax.Comments {
		for _, c := range group.List {
			if c.Pos() < r.syntax.Package && constraint.IsGoBuild(c.Text) {
				r.replace(c.Pos(), c.Pos()+2, text("// was "))
			}
		}
	}
	return "//go:build " + leastVersion + "\n\n"
}

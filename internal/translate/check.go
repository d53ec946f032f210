package translate

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/build"
	"go/token"
	"go/types"
	"os"
	"strings"

	"golang.org/x/tools/go/gcexportdata"
)

// checked is a package and, unless it stays native, its types.
type checked struct {
	unit
	*plan
	fset  *token.FileSet
	types *types.Package
	info  *types.Info

	isUsersOwn               bool            // and not a dependency
	linksNames               bool            // so it may call the Go runtime's internals, where no switch is safe
	procPins                 map[string]int  // 1 for a function that is linked to Go's procPin, and -1 for procUnpin
	recursive                map[string]bool // by the name of a function or method
	brief                    map[string]bool // see findBrief
	hooks                    []boundHook
	usesCheck, hasPlainTests bool
	inserted                 int // see insertInTesting
}

// survey finds what the edits of one file need to know of the others.
func (c *checked) survey(files []sourceFile) {
	c.procPins = map[string]int{}
	for _, f := range files {
		name := c.fset.Position(f.syntax.Package).Filename
		c.isUsersOwn = c.isUsersOwn || !c.standard && isWithin(name, c.Module) && !strings.Contains(name[len(c.Module):], "vendor")
		if !c.standard && !isGenerated(c.fset.File(f.syntax.FileStart).Name()) && pullsFromRuntime.Match(f.text) {
			c.linksNames = true
			for _, link := range linksToProcPin.FindAllSubmatch(f.text, -1) {
				c.procPins[string(link[1])] = map[string]int{"Pin": 1, "Unpin": -1}[string(link[2])]
			}
		}
	}
	c.recursive = findRecursion(files)
	c.findBrief(files)
	var missing error
	if c.hooks, missing = bindHooks(c.hooksIn(c.path), files); missing != nil {
		fmt.Fprintln(os.Stderr, "gmp:", missing)
	}
}

func (c *checked) check(files []sourceFile, in *imports, language string) (first error) {
	config := types.Config{
		Importer:  &importer{checked: c, in: in, read: map[string]*types.Package{}, views: map[string]*types.Package{}},
		Sizes:     types.SizesFor("gc", build.Default.GOARCH),
		GoVersion: language,
		Error:     func(err error) { first = cmp.Or(first, err) }, // and go on
	}
	c.info = &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Implicits: map[ast.Node]types.Object{}, Selections: map[*ast.SelectorExpr]*types.Selection{}, FileVersions: map[*ast.File]string{},
	}
	var syntax []*ast.File
	for _, f := range files {
		if syntax = append(syntax, f.syntax); isTestMain(c.fset.File(f.syntax.FileStart).Name()) {
			config.Importer.(*importer).plain = true
		}
	}
	c.types, _ = config.Check(c.path, c.fset, syntax, c.info)
	return first
}

// An importer shows packages as the translation will see them. What is imported has been translated
// already, and speaks of the facade's Mutex, so that is what sync.Mutex must mean here too.
type importer struct {
	*checked
	in          *imports
	read, views map[string]*types.Package
	plain       bool // for code that is not edited
}

func (im *importer) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	path = cmp.Or(im.in.renamed[path], path)
	if view := im.views[path]; view != nil {
		return view, nil
	}
	pkg, err := im.load(path)
	if err == nil && !im.plain && swaps[path] != nil {
		pkg, err = im.withSwaps(pkg)
	}
	im.views[path] = pkg
	return pkg, err
}

func (im *importer) load(path string) (*types.Package, error) {
	if pkg := im.read[path]; pkg != nil && pkg.Complete() {
		return pkg, nil
	}
	file, err := os.Open(im.in.files[path])
	if err != nil {
		return nil, err
	}
	defer file.Close()
	//lint:ignore SA1019 go/importer cannot read what a newer Go than gmp's own has compiled, and until Go 1.29 this can
	exports, err := gcexportdata.NewReader(file)
	if err != nil {
		return nil, err
	}
	return gcexportdata.Read(exports, im.fset, im.read, path)
}

func (im *importer) withSwaps(native *types.Package) (*types.Package, error) {
	facade, err := im.load(facadePath)
	if err != nil {
		return nil, err
	}
	view := types.NewPackage(native.Path(), native.Name())
	for _, name := range native.Scope().Names() {
		o := native.Scope().Lookup(name)
		if im.isSwapped(o) {
			switch ours := facade.Scope().Lookup(swappedName(o)).(type) {
			case *types.TypeName:
				o = types.NewTypeName(o.Pos(), view, name, ours.Type())
			case *types.Func:
				o = types.NewFunc(o.Pos(), view, name, ours.Signature())
			default:
				return nil, fmt.Errorf("the facade has nothing for %s.%s", native.Name(), name)
			}
		}
		view.Scope().Insert(o)
	}
	view.MarkComplete()
	return view, nil
}

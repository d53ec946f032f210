package translate

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/packages"
)

// A program is the packages that a command names, and all that they import.
type program struct {
	roots    []*packages.Package
	all      []*packages.Package
	standard map[string]bool // by import path
}

// load has the go command compile the program as it is. That finds its errors, and
// leaves export data against which each package can be checked on its own.
func load(dir string, flags, patterns []string, tests bool) (*program, error) {
	roots, err := packages.Load(&packages.Config{
		Mode: packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps |
			packages.NeedModule | packages.NeedExportFile | packages.NeedForTest,
		Dir: dir, BuildFlags: flags, Tests: tests,
	}, patterns...)
	p := &program{roots: roots, all: slices.Collect(packages.Postorder(roots)), standard: map[string]bool{}}
	return p, err
}

// isBroken reports whether pkg, or something that it imports, does not compile.
func isBroken(pkg *packages.Package) bool {
	return len(pkg.Errors) > 0 || pkg.ExportFile == "" && pkg.PkgPath != "unsafe"
}

// translate returns the new text of each file that needs any, and the modules that hold them.
func (p *program) translate(env goEnv, m mode) (files map[string][]byte, modules map[string]*packages.Module, err error) {
	var todo []*packages.Package
	for _, pkg := range p.all {
		switch {
		case env.isStandard(pkg):
			p.standard[pkg.PkgPath] = true
		case isBroken(pkg) || isTestMain(pkg) || isGMP(pkg):
		default:
			todo = append(todo, pkg)
		}
	}
	usesCopies, _ := p.usesCopies()
	results := make([]map[string][]byte, len(todo))
	errs := make([]error, len(todo))
	var wg sync.WaitGroup
	turns := make(chan struct{}, runtime.GOMAXPROCS(0))
	for i, pkg := range todo {
		turns <- struct{}{}
		wg.Go(func() {
			results[i], errs[i] = p.translatePackage(pkg, env, m, usesCopies)
			<-turns
		})
	}
	wg.Wait()
	files, modules = map[string][]byte{}, map[string]*packages.Module{}
	for i, pkg := range todo {
		if maps.Copy(files, results[i]); len(results[i]) > 0 && pkg.Module != nil {
			modules[pkg.Module.Path] = pkg.Module
		}
	}
	// A package and its test variant have the same things to refuse.
	return files, modules, errors.Join(slices.CompactFunc(errs, func(a, b error) bool { return fmt.Sprint(a) == fmt.Sprint(b) })...)
}

func isTestMain(pkg *packages.Package) bool {
	return pkg.Name == "main" && strings.HasSuffix(pkg.ID, ".test") &&
		!slices.ContainsFunc(pkg.GoFiles, func(name string) bool { return strings.HasSuffix(name, ".go") })
}

// checked is a package and its types.
type checked struct {
	fset       *token.FileSet
	types      *types.Package
	info       *types.Info
	standard   map[string]bool
	isUsersOwn bool // and not a dependency
	linksNames bool // so it may call the Go runtime's internals, where no switch is safe
	usesCopies bool // of packages gmp and parallel
}

func (p *program) translatePackage(pkg *packages.Package, env goEnv, m mode, usesCopies bool) (map[string][]byte, error) {
	c := &checked{fset: token.NewFileSet(), standard: p.standard, usesCopies: usesCopies, isUsersOwn: pkg.Module == nil || pkg.Module.Main}
	var sources [][]byte
	var files []*ast.File
	for _, name := range pkg.GoFiles {
		source, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		file, err := parser.ParseFile(c.fset, name, source, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, tooNew(err)
		}
		sources, files = append(sources, source), append(files, file)
		c.linksNames = c.linksNames || strings.Contains(string(source), "\n//go:linkname ")
	}
	if err := c.check(pkg, files, env); err != nil {
		return nil, tooNew(err)
	}
	translated := map[string][]byte{}
	var errs []error
	for i, file := range files {
		source, err := rewrite(c, file, sources[i], m)
		if errs = append(errs, err); source != nil {
			translated[pkg.GoFiles[i]] = source
		}
	}
	return translated, errors.Join(errs...)
}

// tooNew explains an error in code that the compiler has accepted.
func tooNew(err error) error {
	return fmt.Errorf("%w\ncannot translate: gmp was built with %s; if your Go is newer, install gmp again", err, runtime.Version())
}

func (c *checked) check(pkg *packages.Package, files []*ast.File, env goEnv) (err error) {
	exports := importer.ForCompiler(c.fset, "gc", func(path string) (io.ReadCloser, error) {
		for _, imported := range pkg.Imports {
			if imported.PkgPath == path {
				return os.Open(imported.ExportFile)
			}
		}
		return nil, fmt.Errorf("the go command did not list %s", path)
	})
	usesC := slices.ContainsFunc(files, func(f *ast.File) bool {
		return slices.ContainsFunc(f.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` })
	})
	config := types.Config{
		Importer: importerFunc(func(path string) (*types.Package, error) {
			if imported := pkg.Imports[path]; imported != nil {
				path = imported.PkgPath
			}
			return exports.Import(path)
		}),
		Sizes:       types.SizesFor("gc", env.GOARCH),
		FakeImportC: true,
		Error:       func(error) {}, // go on after the first
	}
	if pkg.Module != nil {
		config.GoVersion = "go" + cmp.Or(pkg.Module.GoVersion, unstatedGoVersion)
	}
	c.info = &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Implicits: map[ast.Node]types.Object{}, Selections: map[*ast.SelectorExpr]*types.Selection{}, FileVersions: map[*ast.File]string{},
	}
	if c.types, err = config.Check(pkg.PkgPath, c.fset, files, c.info); usesC {
		return nil // C's types are unknown here, and the rewriter allows for that
	}
	return err
}

// unstatedGoVersion is what the go command assumes of a go.mod with no go line.
const unstatedGoVersion = "1.16"

type importerFunc func(path string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }

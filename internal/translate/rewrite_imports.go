package translate

import (
	"go/ast"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"
)

// The tasks of the gmp module that a program requires are no part of the runtime that it is
// translated for, so a schedule cannot control them. A program that imports package parallel
// is therefore given the runtime's copy, and its copy of package gmp, whose types parallel uses.

const parallelPath = modulePath + "/parallel"

// isGMP reports whether pkg is part of gmp itself, which cannot run on gmp.
func isGMP(pkg *packages.Package) bool {
	return pkg.Module != nil && pkg.Module.Path == modulePath && pkg.Name != "main"
}

func hasCopy(path string) bool { return path == modulePath || path == parallelPath }

// usesCopies reports whether the program is given them. If it imports package parallel and is not, the
// obstacle is another of gmp's packages that it imports, which is built on the originals.
func (p *program) usesCopies() (uses bool, obstacle string) {
	for _, pkg := range p.all {
		if isGMP(pkg) || isTestMain(pkg) {
			continue
		}
		for _, imported := range pkg.Imports {
			uses = uses || imported.PkgPath == parallelPath
			if isGMP(imported) && !hasCopy(imported.PkgPath) {
				obstacle = max(obstacle, imported.PkgPath) // the same one every time
			}
		}
	}
	if !uses {
		return false, ""
	}
	return obstacle == "", obstacle
}

func (r *rewriter) importSpec(spec *ast.ImportSpec) {
	if path, _ := strconv.Unquote(spec.Path.Value); r.usesCopies && hasCopy(path) {
		r.replaceNode(spec.Path, text("%q", runtimePath+strings.TrimPrefix(path, modulePath)))
	}
}

// Package layout_test holds the packages to the direction of imports in docs/architecture.md.
package layout_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const (
	module = "github.com/gmp/gmp"
	root   = "../../.."
)

// An area is a folder and all below it, less any that is an area itself.
type area string

// mayImport has every area, and the others that its code may import. Tests may import anything.
var mayImport = map[area][]area{
	"cmd":      {".", "internal/bench", "internal/verify", "internal/translate", "internal/sim", "internal/observe", "internal/observe/trace", "internal/sched"},
	"examples": {".", "gmpnet", "gmphttp", "parallel"},
	"bench":    {".", "gmpnet", "internal/bench"},

	"internal/verify":    {".", "gmpnet", "internal/bench", "internal/observe/trace", "internal/sched"},
	"internal/bench":     {".", "gmpnet", "gmphttp", "parallel", "internal/observe/trace", "internal/sched"},
	"internal/translate": {".", "internal", "internal/shipped", "internal/sim", "internal/sim/explore", "internal/socket", "internal/wait", "internal/sched"},
	"internal/observe":   {".", "internal/observe/trace", "internal/sched"},

	"gmpprom":  {"."},
	"gmpgrpc":  {"."},
	"gmphttp":  {"."},
	"parallel": {".", "internal/unwind", "internal/sched"},
	"gmpnet":   {".", "internal/socket", "internal/sched"},
	"gmptest":  {".", "internal/sim", "internal/sched"},
	".":        {"internal/observe/dump", "internal/shipped", "internal/unwind", "internal/wait", "internal/sched"},

	"internal/sim":          {"internal/sim/explore", "internal/observe/trace", "internal/sched"},
	"internal/observe/dump": {"internal/sched"},
	"internal/wait":         {"internal/sched"},
	"internal/socket":       {"internal/netpoll", "internal/sched"},
	"internal/sched":        {"internal/netpoll", "internal/observe/trace", "internal/sched/atomics"},
	"internal/netpoll":      {"internal/sched/atomics"},

	"internal/sched/atomics":     {"internal/verify/modelcheck"}, // only under the tag modelcheck
	"internal/verify/modelcheck": {"internal/sim/explore"},
	"internal/sim/explore":       nil,
	"internal/observe/trace":     nil,
	"internal/shipped":           nil,
	"internal/unwind":            nil,
	"internal":                   nil,
}

// areaOf returns "" for a folder that is in none. The root and internal are only themselves.
func areaOf(dir string) area {
	for at := dir; ; at = path.Dir(at) {
		_, listed := mayImport[area(at)]
		switch {
		case at != dir && (at == "." || at == "internal"):
			return ""
		case listed:
			return area(at)
		}
	}
}

func allowed(from, to area) bool {
	if to == "internal/sched/atomics" && slices.Contains(mayImport[from], "internal/sched") {
		return true
	}
	return from == to || slices.Contains(mayImport[from], to)
}

// eachImport visits the imports of every file but tests, whatever its build constraints.
func eachImport(t *testing.T, visit func(file, imported string)) {
	err := filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if base := entry.Name(); entry.IsDir() && name != root && (base == "testdata" || base[0] == '.') {
			return filepath.SkipDir
		}
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		syntax, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range syntax.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			visit(strings.TrimPrefix(filepath.ToSlash(name), root+"/"), imported)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestImportsPointOneWay(t *testing.T) {
	used := map[[2]area]bool{}
	eachImport(t, func(file, imported string) {
		from := areaOf(path.Dir(file))
		dir, ours := strings.CutPrefix(imported+"/", module+"/")
		switch to := areaOf(path.Clean("./" + dir)); {
		case from == "":
			t.Errorf("%s is in no area", file)
		case ours && !allowed(from, to):
			t.Errorf("%s imports %s, but %s may not import %s", file, imported, from, to)
		case ours:
			used[[2]area{from, to}] = true
		}
	})
	for from, targets := range mayImport {
		for _, to := range targets {
			if !used[[2]area{from, to}] && from != "bench" && from != "gmpprom" && from != "gmpgrpc" { // which a module's zip leaves out
				t.Errorf("%s no longer imports %s, so take that out of the table", from, to)
			}
		}
	}
}

func TestLibraryImportsOnlyTheStandardLibrary(t *testing.T) {
	library := []area{".", "gmphttp", "gmpnet", "gmptest", "parallel"}
	for i := 0; i < len(library); i++ {
		for _, to := range mayImport[library[i]] {
			if !slices.Contains(library, to) {
				library = append(library, to)
			}
		}
	}
	eachImport(t, func(file, imported string) {
		host, _, _ := strings.Cut(imported, "/")
		if strings.Contains(host, ".") && !strings.HasPrefix(imported, module) && slices.Contains(library, areaOf(path.Dir(file))) {
			t.Errorf("%s imports %s", file, imported)
		}
	})
}

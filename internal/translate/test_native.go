package translate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"go/build"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A package that the runtime imports has a test variant that it was not built against, and a program
// can hold only one. So such a package is tested by itself, with a runtime in whose build its own test
// files count as ordinary ones.

type listedPackage struct {
	ImportPath, Dir string
	TestGoFiles     []string
}

// mayNameNative is a quick test, so that the usual run need not list its packages.
func (c *Command) mayNameNative(env goEnv) bool {
	dir, _ := filepath.Abs(c.dir)
	goMod, _ := os.ReadFile(env.GOMOD)
	return isWithin(dir, env.GOROOT) || bytes.HasPrefix(goMod, []byte("module "+modulePath+"\n")) ||
		slices.ContainsFunc(c.patterns, func(pattern string) bool {
			first, _, _ := strings.Cut(pattern, "/")
			return !build.IsLocalImport(pattern) && !strings.Contains(first, ".") || strings.HasPrefix(pattern, modulePath)
		})
}

// testApart runs the tests of each named package that the runtime imports, and leaves the others in c.patterns.
func (c *Command) testApart(env goEnv, p *plan, dir string) (others bool, failure error) {
	cmd := exec.Command("go", slices.Concat([]string{"list", "-e", "-json=ImportPath,Dir,TestGoFiles"}, c.shared, c.patterns)...)
	cmd.Dir = c.dir
	out, err := cmd.Output()
	if err != nil {
		return true, nil // go test will say why
	}
	var rest []string
	apart := false
	for packages := json.NewDecoder(bytes.NewReader(out)); packages.More(); {
		var pkg listedPackage
		if err := packages.Decode(&pkg); err != nil {
			return false, err
		}
		one := *c
		one.Args = new(*c.Args)
		one.patterns = []string{pkg.ImportPath}
		switch {
		case isShipped(pkg.ImportPath):
			fmt.Fprintf(c.Stderr, "gmp: %s is part of gmp's runtime, so its tests run untranslated, and no schedule is explored\n", pkg.ImportPath)
			err = one.goCommand(slices.Concat([]string{"test", "-count=1"}, one.patterns, c.flags, c.rest))
			err = cmp.Or(err, c.noteUnexplored(pkg.ImportPath, "it is part of gmp's runtime"))
		case p.isNative(pkg.ImportPath):
			one.RealTime, one.tested = true, &pkg
			if !c.RealTime {
				fmt.Fprintf(c.Stderr, "gmp: %s stays native, so its tests run in real time, and no schedule is explored\n", pkg.ImportPath)
			}
			err = cmp.Or(one.execute(env, dir), c.noteUnexplored(pkg.ImportPath, "it stays native"))
		default:
			rest = append(rest, pkg.ImportPath)
			continue
		}
		apart, failure = true, cmp.Or(failure, err)
	}
	if apart {
		c.patterns = rest
	}
	return !apart || len(rest) > 0, failure
}

// overlay returns the flag with which the package's test files are part of it.
func (pkg *listedPackage) overlay(dir string) (string, error) {
	replace := map[string]string{}
	for _, name := range pkg.TestGoFiles {
		original, copied := filepath.Join(pkg.Dir, name), filepath.Join(dir, name)
		text, err := os.ReadFile(original)
		if err := cmp.Or(err, os.WriteFile(copied, append([]byte("//line "+original+":1:1\n"), text...), 0o666)); err != nil {
			return "", err
		}
		replace[filepath.Join(pkg.Dir, "gmp_"+strings.TrimSuffix(name, "_test.go")+".go")] = copied
	}
	text, err := json.Marshal(struct{ Replace map[string]string }{replace})
	name := filepath.Join(dir, "overlay.json")
	return "-overlay=" + name, cmp.Or(err, os.WriteFile(name, text, 0o666))
}

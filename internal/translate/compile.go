package translate

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// A sourceFile is one of a compile's arguments.
type sourceFile struct {
	arg    int
	text   []byte
	syntax *ast.File
}

// isGenerated is true of the files that the go command adds, which are left as they are.
func isGenerated(name string) bool {
	base := filepath.Base(name)
	return strings.HasPrefix(base, "_cgo_") || isTestMain(name) || base == "covervars.go"
}

func isTestMain(name string) bool { return strings.HasPrefix(filepath.Base(name), "_testmain.") }

func (t *tool) compile() error {
	defer t.noteProgress()
	u := unit{path: t.flag("-p"), standard: slices.Contains(t.args, "-std")}
	given := slices.Clone(t.args)
	if t.detectsRaces() && u.path == "runtime" {
		return cmp.Or(t.addFile("support.go", raceSupport), t.run())
	} else if t.detectsRaces() && isShipped(u.path) && !isPublic(u.path) {
		return t.compileUninstrumented(u.path)
	}
	if isShipped(u.path) || isOwnInternal(u.path) && !t.isOwnCode() { // or it is the program's own copy of gmp, which is not linked
		return t.run()
	}
	var in *imports
	var err error
	if t.Runtime != nil && t.Runtime[u.path] == "" {
		if in, err = t.supplyRuntime(); err != nil {
			return err
		}
	}
	pkg := &checked{unit: u, plan: t.plan, fset: token.NewFileSet()}
	native, isTest := t.isNative(u.path), func(arg string) bool { return strings.HasSuffix(arg, "_test.go") }
	if native && !u.givesWay() && len(t.hooksIn(u.path)) == 0 && !slices.ContainsFunc(t.args, isTest) {
		return t.run()
	}
	if !native && u.path == "testing" {
		if err := t.addFile(testingSupportName, testingSupport); err != nil {
			return err
		}
	}
	files, err := t.parse(pkg.fset)
	if err == nil && !native {
		err = pkg.check(files, in, t.language())
	}
	// A refusal says more than the type error that it may come with.
	if refusal := t.edit(pkg, files, err == nil); refusal != nil {
		return refusal
	}
	if err != nil {
		return t.explain(given, err)
	}
	return t.run()
}

// isOwnCode reports whether the package is in the user's module.
func (t *tool) isOwnCode() bool {
	name, _ := filepath.Abs(t.args[len(t.args)-1])
	return isWithin(name, t.Module) && !strings.Contains(name[len(t.Module):], "vendor")
}

// firstFile returns where the files begin among the arguments. Under -overlay they can have any name.
func (t *tool) firstFile() int {
	i := len(t.args)
	for !strings.HasPrefix(t.args[i-1], "-") {
		i--
	}
	if slices.Contains([]string{"-importcfg", "-embedcfg", "-asmhdr"}, t.args[i-1]) {
		i++
	}
	return i
}

// original returns the file that one from -overlay stands for, as the compiler is told to show it.
func (t *tool) original(name string) string {
	for rule := range strings.SplitSeq(t.flag("-trimpath"), ";") {
		if shown, ok := strings.CutPrefix(rule, name+"=>"); ok && filepath.IsAbs(shown) {
			return shown
		}
	}
	return name
}

func (t *tool) parse(fset *token.FileSet) (files []sourceFile, err error) {
	for i := t.firstFile(); i < len(t.args); i++ {
		name, err := filepath.Abs(t.args[i])
		if err != nil {
			return nil, err
		}
		f := sourceFile{arg: i}
		if f.text, err = os.ReadFile(name); err != nil {
			return nil, err
		}
		if t.flag("-p") == "testing" && !t.isNative("testing") {
			f.text = withTestField(f.text)
		}
		if f.syntax, err = parser.ParseFile(fset, t.original(name), f.text, parser.ParseComments|parser.SkipObjectResolution); err != nil {
			return nil, err
		}
		files = append(files, f)
	}
	return files, nil
}

func (t *tool) language() string {
	for _, arg := range slices.Backward(t.args) {
		if v, ok := strings.CutPrefix(arg, "-lang="); ok {
			return v
		}
	}
	return ""
}

// edit replaces the files among the arguments with edited copies, and adds one for what those need.
// If the package is not sound, it only looks for what to refuse.
func (t *tool) edit(pkg *checked, files []sourceFile, sound bool) (err error) {
	if !sound {
		defer func() { recover() }() // the rewriter is for code that compiles
	}
	if len(files) == 0 {
		return nil
	}
	pkg.survey(files)
	var refusals []error
	for i, f := range files {
		name := pkg.fset.File(f.syntax.FileStart).Name()
		if isTestMain(name) && sound { // which imports the facade even if the tests are native
			t.args[f.arg], err = t.write("testmain.go", bytes.Replace(f.text, []byte("import ("), fmt.Appendf(nil, "import (_ %q;", facadePath), 1))
			refusals = append(refusals, err)
		}
		if isGenerated(name) {
			continue
		}
		edited, err := rewrite(pkg, f.syntax, f.text)
		if edited != nil && sound {
			t.args[f.arg], err = t.write(fmt.Sprint(i, "_", filepath.Base(name)), edited)
		}
		refusals = append(refusals, err)
	}
	if sound {
		refusals = append(refusals, pkg.missingFromTesting())
	}
	if support := pkg.support(files[0].syntax.Name.Name); support != nil && sound {
		refusals = append(refusals, t.addFile("support.go", support))
	}
	return errors.Join(refusals...)
}

// addFile has the compiler read one more.
func (t *tool) addFile(name string, source []byte) error {
	name, err := t.write(name, source)
	t.args = append(t.args, name)
	return err
}

// explain has the compiler say what is wrong with the original code.
func (t *tool) explain(original []string, problem error) error {
	t.args = original
	if err := t.run(); err != nil {
		return err
	}
	return fmt.Errorf("%w\ncannot translate: gmp was built with %s; if your Go is newer, install gmp again", problem, runtime.Version())
}

func (t *tool) noteProgress() {
	if file, err := os.OpenFile(t.Progress, os.O_WRONLY|os.O_APPEND, 0); err == nil {
		file.Write([]byte{'.'})
		file.Close()
	}
}

package translate

import (
	"bytes"
	_ "embed"
	"errors"
	"go/ast"
	"go/types"
)

// To explore, package testing is translated like any other, and tells the worker what it is doing. That takes
// a file that is added to it, and a few calls of what that declares.

//go:embed testing_support.go
var testingSupport []byte

const testingSupportName = "support_for_testing.go"

// withTestField adds the one field that the file needs. It comes before the types are checked.
func withTestField(source []byte) []byte {
	return bytes.Replace(source, []byte("\ntype common struct {"), []byte("\ntype common struct { gmp *gmpTest"), 1)
}

// An insertion puts text before the first statement in a function that begins as given.
type insertion struct{ in, before, text string }

var testingInsertions = []insertion{
	{"M.Run", "if chatty.json {", "gmpConfigure();"},
	{"M.startAlarm", "", "if gmpKeepsTime() { return time.Time{} };"},
	{"M.stopAlarm", "", "if gmpKeepsTime() { return };"},
	{"runTests", "", "defer gmpBeginTests(matchString, tests)();"},
	{"T.Run", "if !ok ||", "ok = ok && gmpSelects(testName);"},
	{"T.Run", "t.setOutputWriter()", "t.gmpAnnounce(f);"},
	{"tRunner", "fn(t)", "defer t.gmpRecover(); fn = t.gmpBegin(fn);"},
	{"tRunner", "t.Fail()", "t.gmpDying(err);"},
	{"T.Parallel", "t.isParallel = true", "t.gmpPause();"},
	{"T.Parallel", "t.tstate.waitParallel()", "gmpGoesOn := t.gmpResume();"},
	{"T.Parallel", "t.lastRaceErrors.Store(", "t.gmpResumed(gmpGoesOn);"},
	{"T.report", "", "t.gmpEnd();"},
	{"common.makeArtifactDir", "", "if c.gmpIsRepeat() { return c.makeTempDir() };"},
	{"common.Fail", "", "c.gmpFail();"},
	{"common.log", "", "c.gmpLog(s);"},
}

func (c *checked) isTesting() bool { return c.path == "testing" && c.standard }

// keepsNative reports whether o is left as it is here. In package testing, locks and atomics would only add steps
// to every schedule, and durations are real ones.
func (c *checked) keepsNative(o types.Object) bool {
	from := o.Pkg().Path()
	return c.isTesting() && (from == "sync" || from == "sync/atomic" || from == "time" && (o.Name() == "Now" || o.Name() == "Since"))
}

func (r *rewriter) insertInTesting(decl ast.Decl) {
	if !r.isTesting() {
		return
	}
	for _, in := range testingInsertions {
		if n := r.findInsertion(decl, in); n != nil {
			r.replaceNode(n, text("%s ", in.text), whole(n))
			r.inserted++
		}
	}
}

func (r *rewriter) findInsertion(decl ast.Decl, in insertion) ast.Node {
	fn, ok := decl.(*ast.FuncDecl)
	if !ok || declaredName(fn) != in.in {
		return nil
	}
	for n := range ast.Preorder(fn.Body) {
		if _, ok := n.(ast.Stmt); ok && n != fn.Body && bytes.HasPrefix(r.source[r.file.Offset(n.Pos()):], []byte(in.before)) {
			return n
		}
	}
	return nil
}

func (c *checked) missingFromTesting() error {
	if c.isTesting() && c.info != nil && c.inserted != len(testingInsertions) {
		return errors.New("cannot translate: this Go's package testing is not as gmp expects; install gmp again, or use --real-time")
	}
	return nil
}

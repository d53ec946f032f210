package translate

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/types"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// swaps lists, by package, the names that the facade stands in for, and from which mode
// on. A type keeps its name there, and a function gains its package's: TimeSleep.
var swaps = map[string][]struct {
	from  mode
	names string
}{
	"context": {{scheduled, "AfterFunc WithCancel WithCancelCause WithDeadline WithDeadlineCause WithTimeout WithTimeoutCause"}},
	"io":      {{scheduled, "Pipe PipeReader PipeWriter"}},
	"iter":    {{seeded, "Pull Pull2"}},
	"maps":    {{seeded, "All Keys Values"}},
	"os":      {{scheduled, "Exit"}, {explored, "Pipe"}},
	"reflect": {{scheduled, "Select"}},
	"runtime": {{scheduled, "GOMAXPROCS Gosched LockOSThread NumGoroutine"}, {explored, "AddCleanup GC ReadMemStats SetFinalizer Stack"}},
	"sync":    {{scheduled, "Cond Mutex NewCond Once OnceFunc OnceValue OnceValues RWMutex WaitGroup"}, {seeded, "Map Pool"}},
	"time":    {{scheduled, "After AfterFunc NewTicker NewTimer Sleep Tick Ticker Timer"}, {seeded, "Now Since Until"}},

	modulePath:          {{scheduled, "Recv Send"}},
	"internal/race":     {{explored, "Errors"}},
	"internal/synctest": {{explored, "Run Wait"}},
	"math/rand":         {{seeded, "Read Seed"}},
	"os/signal":         {{scheduled, "Notify Stop"}},
	"runtime/metrics":   {{explored, "Read"}},
	"sync/atomic":       {{seeded, "Bool Int32 Int64 Pointer Uint32 Uint64 Uintptr Value"}},
}

// uncontrolled lists, by package, patterns for the functions and methods that reach
// outside the process. A run that calls one gives up virtual time.
var uncontrolled = map[string]string{
	"golang.org/x/sys/unix": "Kill Tgkill",
	"os":                    "Signal StartProcess Wait",
	"os/exec":               "CombinedOutput Output Run Start",
	"syscall":               "ForkExec Kill StartProcess Tgkill",
}

// uncontrolledInPrograms are those that only a test can control.
var uncontrolledInPrograms = map[string]string{
	"crypto/tls":        "Dial* Listen",
	"net":               "Dial* Listen* Lookup*",
	"net/http":          "ListenAndServe*",
	"net/http/httptest": "NewServer NewTLSServer NewUnstartedServer",
	"net/rpc":           "Dial*",
	"os":                "Pipe",
	"os/signal":         "NotifyContext",
}

// mayDial are those of net/http that do so unless their transport is in memory. The opening
// of a socket tells a test, but a program must know beforehand.
var mayDial = map[string]string{"net/http": "Do Get Head Post PostForm"}

func (c *checked) isSwapped(o types.Object) bool {
	for _, group := range swaps[o.Pkg().Path()] {
		if group.from <= c.Mode && !c.keepsNative(o) && isPackageLevel(o) && slices.Contains(strings.Fields(group.names), o.Name()) {
			return true
		}
	}
	return false
}

func swappedName(o types.Object) string {
	if _, isFunc := o.(*types.Func); isFunc {
		return strings.ToUpper(o.Pkg().Name()[:1]) + o.Pkg().Name()[1:] + o.Name()
	}
	return o.Name()
}

// name deals with e, which is id or ends with it. It goes by what id resolves to, so
// that renamed and dot imports need no care.
func (r *rewriter) name(e ast.Expr, id *ast.Ident) {
	o := r.info.Uses[id]
	if o == nil || o.Pkg() == nil {
		return
	}
	from := o.Pkg().Path()
	_, isFunc := o.(*types.Func)
	swap := func(name string) {
		r.swapped[id] = true
		r.replaceNode(e, text("%s.%s", r.gmp, name))
	}
	switch {
	case isFunc && o.Pkg() == r.types && isPackageLevel(o) && r.procPins[o.Name()] != 0:
		r.procPin(e, o)
	case o.Pkg() == r.types || r.isCoverage(e) || r.keepsNative(o):
	case r.isWaitGroupGo(e, o):
		r.replaceNode(id, text("GmpGoFrom(%q)", r.path))
	case r.isSwapped(o):
		swap(swappedName(o))
	case r.Mode != explored && from == "testing/synctest" && o.Name() == "Test":
		swap("SkipBubble")
	case r.Mode != scheduled && isFunc && isPackageLevel(o) && from == "sync/atomic":
		r.atomicFunc(e, o)
	case r.Mode != scheduled && isFunc && (!r.standard || r.isNative(from)) && isListed(o, uncontrolled),
		r.Mode == seeded && isFunc && !r.standard && isListed(o, uncontrolledInPrograms):
		r.wrap(e, "Outside", fmt.Sprintf("%q, ", o.Pkg().Name()+"."+o.Name()))
		r.mayLeave(e, o)
	case r.Mode == explored && build.Default.GOOS == "linux" && isFunc && isPackageLevel(o) && !r.standard && isListed(o, rawTransfers):
		r.wrap(e, "Raw"+o.Name(), "")
	case isFunc && isListed(o, mayDial):
		r.mayLeave(e, o)
	case !r.isNative(from) || isShipped(from):
	case isFunc && !isPackageLevel(o):
		r.method(e, o)
	default:
		r.crossing(e, o)
	}
}

// procPin has the task count the calls of o, which is linked to Go's procPin or procUnpin.
func (r *rewriter) procPin(e ast.Expr, o types.Object) {
	function := "ProcPin"
	if o.Type().(*types.Signature).Results().Len() > 0 {
		function = "ProcPinWithResult"
	}
	r.wrap(e, function, fmt.Sprint(r.procPins[o.Name()], ", "))
}

func (r *rewriter) isWaitGroupGo(e ast.Expr, o types.Object) bool {
	s, ok := e.(*ast.SelectorExpr)
	return ok && o.Name() == "Go" && o.Pkg().Path() == facadePath && r.info.Selections[s] != nil && r.info.Selections[s].Kind() == types.MethodVal
}

// isCoverage reports whether e is part of a counter that -cover has added.
func (r *rewriter) isCoverage(e ast.Expr) bool {
	s, ok := e.(*ast.SelectorExpr)
	return ok && calleeName(s.X) == "_cover_atomic_"
}

func isListed(o types.Object, patterns map[string]string) bool {
	if recv := o.Type().(*types.Signature).Recv(); recv != nil && (isNamed(recv.Type(), "net/http", "Header") || isNamed(recv.Type(), "os", "Signal")) {
		return false
	}
	return slices.ContainsFunc(strings.Fields(patterns[o.Pkg().Path()]), func(pattern string) bool {
		matches, _ := path.Match(pattern, o.Name())
		return matches
	})
}

// mayLeave notes a use of an uncontrolled function. A test can start over when it gets
// there, but a program cannot, so its own code is judged beforehand.
func (r *rewriter) mayLeave(e ast.Expr, o types.Object) {
	if at := r.fset.Position(e.Pos()); r.Mode == seeded && r.isUsersOwn {
		use := fmt.Sprintf("%s:%d uses %s.%s", filepath.Base(at.Filename), at.Line, o.Pkg().Name(), o.Name())
		r.declare(fmt.Sprintf("var _ = %s.MayLeave(%q)", r.gmp, use))
	}
}

func (r *rewriter) atomicFunc(e ast.Expr, o types.Object) {
	if f := o.Type().(*types.Signature); f.Results().Len() == 0 {
		r.wrap(e, "AtomicStore", "")
	} else {
		r.wrap(e, fmt.Sprint("Atomic", f.Params().Len()), "")
	}
}

func (r *rewriter) method(e ast.Expr, o types.Object) {
	receiver := o.Type().(*types.Signature).Recv().Type()
	if p, ok := receiver.(*types.Pointer); ok {
		receiver = p.Elem()
	}
	is := func(path, typeName, methods string) bool {
		return isNamed(receiver, path, typeName) && slices.Contains(strings.Fields(methods), o.Name())
	}
	switch named, _ := receiver.(*types.Named); {
	case is("reflect", "Value", "Close Recv Send Seq TryRecv TrySend"):
		if s := e.(*ast.SelectorExpr); !r.standIn(s, "Reflect", false) {
			r.refuse(s, "reflect.Value.%s as a method expression; call it on a value", s.Sel.Name)
		}
	case r.Mode != scheduled && is("reflect", "Value", "MapKeys MapRange Seq2 SetIterKey SetIterValue SetMapIndex"):
		r.standIn(e.(*ast.SelectorExpr), "Reflect", false)
	case r.Mode != scheduled && is("reflect", "MapIter", "Key Next Reset Value"):
		r.standIn(e.(*ast.SelectorExpr), "Iterate", true)
	case is("context", "Context", "Done"), named != nil && r.isSwapped(named.Obj()):
	default:
		r.crossing(e, o)
	}
}

// standIn passes a method's receiver, or a pointer to it, to a function of the facade, whose result has the
// method too. It fails for a method expression.
func (r *rewriter) standIn(s *ast.SelectorExpr, function string, byPointer bool) (ok bool) {
	selection := r.info.Selections[s]
	if selection.Kind() != types.MethodVal {
		return false
	}
	t, fields := selection.Recv(), ""
	for _, i := range selection.Index()[:len(selection.Index())-1] {
		if p, ok := t.Underlying().(*types.Pointer); ok {
			t = p.Elem()
		}
		field := t.Underlying().(*types.Struct).Field(i)
		t, fields = field.Type(), fields+"."+field.Name()
	}
	operator := ""
	if isPointer(t) && !byPointer {
		operator = "*"
	} else if !isPointer(t) && byPointer {
		operator = "&"
	}
	r.replaceNode(s, text("%s.%s(%s", r.gmp, function, operator), whole(s.X), text("%s).%s", fields, s.Sel.Name))
	return true
}

// crossing checks what passes between translated code and o, which stays native.
func (r *rewriter) crossing(e ast.Expr, o types.Object) {
	isChannel := func(t types.Type) bool { _, ok := t.(*types.Chan); return ok }
	isSwappedType := func(t types.Type) bool {
		n, ok := t.(*types.Named)
		return ok && n.Obj().Pkg() != nil && r.isSwapped(n.Obj())
	}
	field, _ := o.(*types.Var)
	switch from := o.Pkg().Path(); {
	case field != nil && (from == "time" || from == "syscall"):
		// Timer.C goes with its type, and ForkLock is used through its methods.
	case mentions(o.Type(), isSwappedType):
		r.refuse(e, "%s.%s needs the standard library's own %s", o.Pkg().Name(), o.Name(), swappedIn(o.Type(), isSwappedType))
	case mentions(o.Type(), isChannel):
		r.declare(fmt.Sprintf("var _, _ = %[1]s.PollSends(), %[1]s.PollReceives()", r.gmp))
	}
}

func swappedIn(t types.Type, isSwapped func(types.Type) bool) (found types.Type) {
	mentions(t, func(part types.Type) bool {
		found = part
		return isSwapped(part)
	})
	return found
}

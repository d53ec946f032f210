package translate

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// A hook is a function of a native package whose callers there go through the facade first. The
// package cannot import that, so the two meet in variables of the same link name, which stay
// nil in a program that has no facade. See facade/hooks.go.
type hook struct {
	pkg, function string // a method is named after its receiver's type and a dot
	from          mode
	kind          hookKind
	variable      string
	signature     string // that the function must have if it is replaced, and otherwise that of the variable
	results       string // that a notice returns, if the function's have no names
	arguments     string // of a notice, in the names of the function's own
}

type hookKind uint8

const (
	blocks     hookKind = iota // the task's processor is handed off before the function runs
	replaced                   // the facade is given the function, and its arguments
	notice                     // the facade is told first. If it returns true, it has done the function's work
	systemCall                 // the function, of another package, is one on a socket; see hooks_network.go
	clock                      // the function is one of package time, which the package calls
)

func replace(pkg, function, signature, variable string, from mode) hook {
	return hook{pkg: pkg, function: function, kind: replaced, signature: signature, variable: variable, from: from}
}

func tell(pkg, function, variable, signature, arguments string) hook {
	return hook{pkg: pkg, function: function, from: explored, kind: notice, variable: variable, signature: signature, arguments: arguments}
}

// hookTable has the functions that are assumed of the standard library.
var hookTable = []hook{
	{pkg: "internal/sync", function: "runtime_SemacquireMutex"},
	{pkg: "sync", function: "runtime_SemacquireRWMutex"},
	{pkg: "sync", function: "runtime_SemacquireRWMutexR"},
	{pkg: "sync", function: "runtime_SemacquireWaitGroup"},
	{pkg: "sync", function: "runtime_notifyListWait"},

	{pkg: "internal/poll", function: "runtime_Semacquire"},
	replace("internal/poll", "runtime_pollOpen", "func(uintptr) (uintptr, int)", "pollOpen", scheduled),
	replace("internal/poll", "runtime_pollClose", "func(uintptr)", "pollClose", scheduled),
	replace("internal/poll", "runtime_pollReset", "func(uintptr, int) int", "pollReset", scheduled),
	replace("internal/poll", "runtime_pollWait", "func(uintptr, int) int", "pollWait", scheduled),
	replace("internal/poll", "runtime_pollSetDeadline", "func(uintptr, int64, int)", "pollSetDeadline", scheduled),
	replace("internal/poll", "runtime_pollUnblock", "func(uintptr)", "pollUnblock", scheduled),

	// The system calls that are made in order to wait. The monitor notices any other that lasts.
	{pkg: "internal/syscall/unix", function: "Waitid"},
	{pkg: "syscall", function: "Fdatasync"},
	{pkg: "syscall", function: "Flock"},
	{pkg: "syscall", function: "Fsync"},
	{pkg: "syscall", function: "Nanosleep"},
	{pkg: "syscall", function: "wait4"},

	// What a stage decides.
	replace("hash/maphash", "runtime_memhash", "func(unsafe.Pointer, uintptr, uintptr) uintptr", "hash", seeded),
	replace("hash/maphash", "runtime_rand", "func() uint64", "random", seeded),
	replace("math/rand", "runtime_rand", "func() uint64", "random", seeded),
	replace("math/rand/v2", "runtime_rand", "func() uint64", "random", seeded),
	replace("net", "runtime_rand", "func() uint64", "random", seeded),
	tell("crypto/internal/sysrand", "Read", "entropy", "func([]byte) bool", "b"),
	{pkg: "internal/poll", function: "Until", kind: clock, from: explored},
	{pkg: "log", function: "Now", kind: clock, from: seeded},
	{pkg: "log/slog", function: "Now", kind: clock, from: seeded},

	// What a test's worker must know of.
	tell("internal/poll", "FD.SetBlocking", "expose", "func(int)", "int(fd.Sysfd)"),
	tell("os", "Exit", "exit", "func(int)", "code"),
	tell("os", "fileStat.ModTime", "fileTime", "func()", ""),
}

func makesSystemCalls(pkg string) bool { return strings.Contains(pkg, "syscall") }

func (p *plan) hooksIn(pkg string) []hook {
	if makesSystemCalls(pkg) && build.Default.GOOS != "linux" {
		return nil
	}
	all := slices.Clone(hookTable)
	if build.Default.GOOS == "linux" {
		all = append(all, networkHooks...)
	}
	return slices.DeleteFunc(all, func(h hook) bool {
		return h.pkg != pkg || h.from > p.Mode || h.function == "FD.SetBlocking" && build.Default.GOOS == "windows"
	})
}

// A boundHook is one whose function has been found.
type boundHook struct {
	hook
	params, results []string       // their types
	body            *ast.BlockStmt // if it has one and is not replaced, which is then edited in place of its callers
}

func typesOf(fields *ast.FieldList) (all []string) {
	for i := 0; fields != nil && i < len(fields.List); i++ {
		for range max(len(fields.List[i].Names), 1) {
			all = append(all, types.ExprString(fields.List[i].Type))
		}
	}
	return all
}

func (h *boundHook) resultList() string {
	if len(h.results) > 1 {
		return "(" + strings.Join(h.results, ", ") + ")"
	}
	return strings.Join(h.results, "")
}

func (h *boundHook) found() string {
	return strings.TrimSpace("func(" + strings.Join(h.params, ", ") + ") " + h.resultList())
}

// bindHooks returns all of the package's hooks or, if one is not as the table says, none.
func bindHooks(hooks []hook, files []sourceFile) (bound []boundHook, err error) {
	declared := map[string]*ast.FuncDecl{}
	for _, f := range files {
		for _, decl := range f.syntax.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok {
				declared[declaredName(fn)] = fn
			}
		}
	}
	for _, h := range hooks {
		b := boundHook{hook: h}
		if h.kind != clock && h.kind != systemCall && !b.bind(declared[h.function]) {
			return nil, fmt.Errorf("this Go has no %s.%s of the kind expected, so %[1]s is left as it is, and gmp does not see all that it does", h.pkg, h.function)
		}
		bound = append(bound, b)
	}
	return bound, nil
}

var argumentName = regexp.MustCompile(`(?:^|[(&|]|, )([a-z]\w*)`)

// declaredName is that of a function or, for a method, its receiver's type, a dot and its own.
func declaredName(fn *ast.FuncDecl) string {
	if fn.Recv == nil {
		return fn.Name.Name
	}
	return strings.TrimPrefix(types.ExprString(fn.Recv.List[0].Type), "*") + "." + fn.Name.Name
}

func (h *boundHook) bind(fn *ast.FuncDecl) (fits bool) {
	if fn == nil || forbidsChecks(fn) && fn.Body != nil {
		return false
	}
	h.params, h.results = typesOf(fn.Type.Params), typesOf(fn.Type.Results)
	if h.kind == replaced {
		return h.found() == h.signature
	}
	if h.body = fn.Body; h.kind == notice {
		var names []string
		for n := range ast.Preorder(fn) {
			if id, ok := n.(*ast.Ident); ok && id.Pos() < fn.Type.End() {
				names = append(names, id.Name)
			}
		}
		return h.body != nil && !slices.ContainsFunc(argumentName.FindAllStringSubmatch(h.arguments, -1), func(used []string) bool {
			return used[1] != "int" && !slices.Contains(names, used[1])
		})
	}
	return h.body != nil || !strings.Contains(h.found(), ".") // a wrapper's file imports nothing
}

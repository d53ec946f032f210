package translate

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/types"
	"slices"
	"strings"
)

// A hook is a function of a native package whose callers there go through the facade first. The
// package cannot import that, so the two meet in variables of the same link name, which stay
// nil in a program that has no facade. See facade/hooks.go.
type hook struct {
	pkg, function string
	signature     string // what it must have, if the facade takes its place
	variable      string // likewise
}

// hookTable has the functions that are assumed of the standard library. One with no signature here blocks,
// so the task's processor is handed off before it runs.
var hookTable = []hook{
	{pkg: "internal/sync", function: "runtime_SemacquireMutex"},
	{pkg: "sync", function: "runtime_SemacquireRWMutex"},
	{pkg: "sync", function: "runtime_SemacquireRWMutexR"},
	{pkg: "sync", function: "runtime_SemacquireWaitGroup"},
	{pkg: "sync", function: "runtime_notifyListWait"},

	{pkg: "internal/poll", function: "runtime_Semacquire"},
	{"internal/poll", "runtime_pollOpen", "func(uintptr) (uintptr, int)", "pollOpen"},
	{"internal/poll", "runtime_pollClose", "func(uintptr)", "pollClose"},
	{"internal/poll", "runtime_pollReset", "func(uintptr, int) int", "pollReset"},
	{"internal/poll", "runtime_pollWait", "func(uintptr, int) int", "pollWait"},
	{"internal/poll", "runtime_pollSetDeadline", "func(uintptr, int64, int)", "pollSetDeadline"},
	{"internal/poll", "runtime_pollUnblock", "func(uintptr)", "pollUnblock"},

	// The system calls that are made in order to wait. The monitor notices any other that lasts.
	{pkg: "internal/syscall/unix", function: "Waitid"},
	{pkg: "syscall", function: "Fdatasync"},
	{pkg: "syscall", function: "Flock"},
	{pkg: "syscall", function: "Fsync"},
	{pkg: "syscall", function: "Nanosleep"},
	{pkg: "syscall", function: "wait4"},
}

func makesSystemCalls(pkg string) bool { return strings.Contains(pkg, "syscall") }

func hooksIn(pkg string) []hook {
	if makesSystemCalls(pkg) && build.Default.GOOS != "linux" {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(hookTable), func(h hook) bool { return h.pkg != pkg })
}

// A boundHook is one whose function has been found.
type boundHook struct {
	hook
	params, results []string       // their types
	body            *ast.BlockStmt // if it blocks and has one, which is then edited in place of its callers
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
func bindHooks(pkg string, files []sourceFile) (bound []boundHook, err error) {
	declared := map[string]*ast.FuncDecl{}
	for _, f := range files {
		for _, decl := range f.syntax.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv == nil {
				declared[fn.Name.Name] = fn
			}
		}
	}
	for _, h := range hooksIn(pkg) {
		b := boundHook{hook: h}
		if !b.bind(declared[h.function]) {
			return nil, fmt.Errorf("this Go has no %s.%s of the kind expected, so %[1]s is left as it is, and its waits are noticed late", h.pkg, h.function)
		}
		bound = append(bound, b)
	}
	return bound, nil
}

func (h *boundHook) bind(fn *ast.FuncDecl) (fits bool) {
	if fn == nil || forbidsChecks(fn) && fn.Body != nil {
		return false
	}
	h.params, h.results = typesOf(fn.Type.Params), typesOf(fn.Type.Results)
	if h.signature != "" {
		return h.found() == h.signature
	}
	h.body = fn.Body
	return h.body != nil || !strings.Contains(h.found(), ".") // a wrapper's file imports nothing
}

const (
	supportPrefix = "_gmp_"
	checkCall     = supportPrefix + "check(" + supportPrefix + "giveWay);"
)

// handOff is the statement that comes before h blocks.
func (h hook) handOff() string {
	return fmt.Sprintf("if %[1]sblock != nil && %[1]sblock(%[2]t) { defer %[1]sunblock() }", supportPrefix, makesSystemCalls(h.pkg))
}

// hook edits n if it is the body of a hooked function, or a call of one that has a wrapper.
func (r *rewriter) hook(n ast.Node) {
	for _, h := range r.hooks {
		if h.body != nil && n == h.body {
			r.prepend(h.body, text("%s;", h.handOff()))
		} else if call, ok := n.(*ast.CallExpr); ok && h.body == nil {
			if id, ok := call.Fun.(*ast.Ident); ok && id.Name == h.function {
				r.replaceNode(id, text("%s", supportPrefix+id.Name))
			}
		}
	}
}

// support returns the file that declares what the package's edits use, or nil.
func (c *checked) support(name string) []byte {
	if !c.usesCheck && !c.hasPlainTests && len(c.hooks) == 0 {
		return nil
	}
	var s strings.Builder
	fmt.Fprintf(&s, "//line <gmp>:1\npackage %s\nimport _ \"unsafe\"\n", name)
	variable := func(name, typ string) {
		fmt.Fprintf(&s, "//go:linkname %[1]s%[2]s gmp.%[2]s\nvar %[1]s%[2]s %[3]s\n", supportPrefix, name, typ)
	}
	if c.usesCheck { // calling a parameter costs a quarter as much of the budget for inlining
		variable("due", "uint32")
		variable("giveWay", "func()")
		fmt.Fprintf(&s, "//go:norace\nfunc %[1]scheck(giveWay func()) { if %[1]sdue != 0 { giveWay() } }\n", supportPrefix)
	}
	if c.hasPlainTests {
		variable("inTask", "func(func()) bool")
	}
	if len(c.hooks) > 0 {
		variable("block", "func(bool) bool")
		variable("unblock", "func()")
	}
	for _, h := range c.hooks {
		if h.variable != "" {
			variable(h.variable, "func("+strings.Join(append([]string{h.signature}, h.params...), ", ")+") "+h.resultList())
		}
		if h.body == nil {
			s.WriteString(h.wrapper())
		}
	}
	return []byte(s.String())
}

// wrapper passes the native function to the facade, which may yet want it.
func (h *boundHook) wrapper() string {
	var params, args []string
	for i, typ := range h.params {
		args = append(args, fmt.Sprint("a", i))
		params = append(params, args[i]+" "+typ)
	}
	call := func(function string, first ...string) string {
		statement := function + "(" + strings.Join(append(first, args...), ", ") + ")"
		if len(h.results) > 0 {
			return "return " + statement
		}
		return statement + "; return"
	}
	before := h.handOff()
	if h.variable != "" {
		before = fmt.Sprintf("if %s != nil { %s }", supportPrefix+h.variable, call(supportPrefix+h.variable, h.function))
	}
	return fmt.Sprintf("func %s%s(%s) %s { %s; %s }\n", supportPrefix, h.function, strings.Join(params, ", "), h.resultList(), before, call(h.function))
}

package translate

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// The edits that hooks make, and the file that declares what those use.

const (
	supportPrefix = "_gmp_"
	checkCall     = supportPrefix + "check(" + supportPrefix + "giveWay);"
)

// before is the statement that comes first in a hooked function, or in its wrapper.
func (h *boundHook) before() string {
	variable := supportPrefix + h.variable
	if h.kind == notice && strings.HasSuffix(h.signature, "bool") {
		return fmt.Sprintf("if %[1]s != nil && %[1]s(%s) { return %s }", variable, h.arguments, h.hook.results)
	} else if h.kind == notice {
		return fmt.Sprintf("if %[1]s != nil { %[1]s(%s) }", variable, h.arguments)
	}
	handOff := fmt.Sprintf("if %[1]sblock != nil && %[1]sblock(%[2]t) { defer %[1]sunblock() }", supportPrefix, makesSystemCalls(h.pkg))
	if h.body == nil && h.params[0] == "*uint32" { // a semaphore
		return fmt.Sprintf("if %[1]sacquire != nil && %[1]sacquire(a0) { return }; %s", supportPrefix, handOff)
	}
	return handOff
}

// hook edits n if it is the body of a hooked function, or a call of one that has a wrapper.
func (r *rewriter) hook(n ast.Node) {
	call, _ := n.(*ast.CallExpr)
	for _, h := range r.hooks {
		switch {
		case h.body != nil && n == h.body:
			r.prepend(h.body, text("%s;", h.before()))
		case h.kind == systemCall:
			r.hookSystemCall(h.hook, n)
		case h.body != nil || call == nil:
		case h.kind == clock && types.ExprString(call.Fun) == "time."+h.function:
			r.replaceNode(call.Fun, text("%s%s(", supportPrefix, h.function), whole(call.Fun), text(")"))
		case h.kind != clock && types.ExprString(call.Fun) == h.function:
			r.replaceNode(call.Fun, text("%s", supportPrefix+h.function))
		}
	}
}

// clockWrappers are given the function that they stand for, so that its package is still used.
var clockWrappers = map[string]string{
	"Now":   "func %[1]sNow(native func() time.Time) func() time.Time { if %[1]snow != nil { return %[1]snow }; return native }\n",
	"Until": "func %[1]sUntil(native func(time.Time) time.Duration) func(time.Time) time.Duration { if %[1]snow != nil { return func(t time.Time) time.Duration { return t.Sub(%[1]snow()) } }; return native }\n",
}

// support returns the file that declares what the package's edits use, or nil.
func (c *checked) support(name string) []byte {
	if !c.usesCheck && !c.hasPlainTests && len(c.hooks) == 0 {
		return nil
	}
	var s strings.Builder
	fmt.Fprintf(&s, "//line <gmp>:1\npackage %s\nimport \"unsafe\"\n", name)
	if slices.ContainsFunc(c.hooks, func(h boundHook) bool { return h.kind == clock }) {
		s.WriteString("import \"time\"\n")
	}
	if slices.ContainsFunc(c.hooks, func(h boundHook) bool { return h.kind == systemCall }) {
		s.WriteString(systemCallImports)
	}
	s.WriteString("var _ unsafe.Pointer\n")
	declared := map[string]bool{}
	variable := func(name, typ string) {
		if !declared[name] {
			fmt.Fprintf(&s, "//go:linkname %[1]s%[2]s gmp.%[2]s\nvar %[1]s%[2]s %[3]s\n", supportPrefix, name, typ)
		}
		declared[name] = true
	}
	if c.usesCheck { // calling a parameter costs a quarter as much of the budget for inlining
		variable("due", "uint32")
		variable("giveWay", "func()")
		fmt.Fprintf(&s, "//go:norace\nfunc %[1]scheck(giveWay func()) { if %[1]sdue != 0 { giveWay() } }\n", supportPrefix)
	}
	if c.hasPlainTests {
		variable("inTask", "func(func()) bool")
	}
	for _, h := range c.hooks {
		switch h.kind {
		case blocks:
			variable("block", "func(bool) bool")
			variable("unblock", "func()")
			variable("acquire", "func(*uint32) bool")
		case replaced:
			variable(h.variable, "func("+strings.Join(append([]string{h.signature}, h.params...), ", ")+") "+h.resultList())
		case notice:
			variable(h.variable, h.signature)
		case systemCall:
			variable("sockets", "any")
			s.WriteString(h.systemCallWrapper())
		case clock:
			variable("now", "func() time.Time")
			fmt.Fprintf(&s, clockWrappers[h.function], supportPrefix)
		}
		if h.body == nil && (h.kind == blocks || h.kind == replaced) {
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
	before := fmt.Sprintf("if %s != nil { %s }", supportPrefix+h.variable, call(supportPrefix+h.variable, h.function))
	if h.kind == blocks {
		before = h.before()
	}
	return fmt.Sprintf("func %s%s(%s) %s { %s; %s }\n", supportPrefix, h.function, strings.Join(params, ", "), h.resultList(), before, call(h.function))
}

package trial

import (
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sim/source"
	"github.com/gmp/gmp/internal/sim/stage"
)

// A site is a stack at which a task has been.
type site struct {
	calls []uintptr

	// These are set by resolve.
	resolved  bool
	stack     []trace.Position // innermost first, without gmp's calls or the runtime's
	callee    string           // the function of gmp's that stack[0] calls, if it calls one
	method    string           // the outermost exported method among gmp's calls
	cleanup   bool             // it is in one of a test's
	panicking bool
}

// sites are a story's, and the files that they are in.
type sites struct {
	siteAt   map[[stage.MostCalls]uintptr]*site
	allSites []*site
	files    map[string]*source.File
	testFile *string // once it has been looked for
}

func (s *sites) site(calls []uintptr) *site {
	if len(calls) == 0 {
		return nowhere
	}
	var key [stage.MostCalls]uintptr
	copy(key[:], calls)
	if s.siteAt == nil {
		s.siteAt = map[[stage.MostCalls]uintptr]*site{}
	}
	if s.siteAt[key] == nil {
		s.siteAt[key] = &site{calls: calls}
		s.allSites = append(s.allSites, s.siteAt[key])
	}
	return s.siteAt[key]
}

var nowhere = &site{resolved: true}

func (at *site) isWhole() bool { return len(at.calls) < stage.MostCalls }

func (at *site) resolve() *site {
	if at == nil {
		return nowhere
	} else if at.resolved {
		return at
	}
	at.resolved = true
	for frames, more := runtime.CallersFrames(at.calls), true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		at.panicking = at.panicking || frame.Function == "runtime.gopanic"
		at.cleanup = at.cleanup || strings.HasSuffix(frame.Function, ".runCleanup") || strings.HasSuffix(frame.Function, "/tb.RunCleanups")
		switch {
		case !isMachinery(frame):
			at.stack = append(at.stack, trace.Position{Function: frame.Function, File: frame.File, Line: frame.Line})
		case len(at.stack) == 0 && !strings.HasPrefix(frame.Function, "runtime.defer"):
			at.callee = frame.Function
			if _, method := splitMethod(frame.Function); method != "" && isPublic(frame.Function) {
				at.method = method
			}
		}
	}
	for n := len(at.stack); n > 0 && at.isWhole() && isTestRunner(at.stack[n-1].Function); n-- {
		at.stack = at.stack[:n-1]
	}
	if len(at.stack) == 0 {
		at.callee = ""
	}
	return at
}

// isMachinery reports whether a frame is gmp's or the runtime's, and so not in the program as it was written.
func isMachinery(frame runtime.Frame) bool {
	first, _, _ := strings.Cut(frame.Function, "/")
	if strings.HasPrefix(first, "runtime.") || strings.HasPrefix(first, "iter.") || strings.HasPrefix(frame.Function, "internal/poll.runtime_") {
		return true
	}
	if strings.HasPrefix(first, "testing.") {
		return strings.Contains(first, "gmp")
	}
	return frame.File == "" || frame.File == "<gmp>" || strings.Contains(frame.Function, "._gmp") ||
		trace.IsLibraryFrame(frame) && (first == "github.com" || strings.Contains(frame.File, "/translate/facade/"))
}

// isPublic reports whether a function is in one of the two packages whose types programs use.
func isPublic(function string) bool {
	return strings.HasPrefix(unqualified(function), "gmp.") || strings.HasPrefix(unqualified(function), "facade.")
}

func isTestRunner(function string) bool {
	return function == "testing.tRunner" || strings.HasPrefix(function, "testing.") && isLiteral(function)
}

// isLiteral reports whether a function is one, by the name that the compiler gives it.
func isLiteral(function string) bool {
	last := function[strings.LastIndexByte(function, '.')+1:]
	unnumbered := strings.TrimRight(last, "0123456789")
	return unnumbered != last && (unnumbered == "" || unnumbered == "func")
}

// unqualified drops the folders of a function's package, and its type arguments.
func unqualified(function string) string {
	return strings.ReplaceAll(function[strings.LastIndexByte(function, '/')+1:], "[...]", "")
}

// splitMethod returns nothing unless the function is an exported method.
func splitMethod(function string) (receiver, method string) {
	parts := strings.Split(unqualified(function), ".")
	if len(parts) != 3 || parts[2] == "" || parts[2][0] < 'A' || parts[2][0] > 'Z' {
		return "", ""
	}
	return strings.Trim(parts[1], "(*)"), parts[2]
}

// home returns a file of the test's, if any site is in one.
func (s *sites) home() string {
	for i := 0; s.testFile == nil && i < len(s.allSites); i++ {
		for _, p := range s.allSites[i].resolve().stack {
			if strings.HasSuffix(p.File, "_test.go") {
				s.testFile = &p.File
			}
		}
	}
	if s.testFile == nil {
		s.testFile = new("")
	}
	return *s.testFile
}

// isOwn reports whether p is in the code under test, as opposed to the standard library or another module.
func (s *sites) isOwn(p trace.Position) bool {
	if p.File == "" || path.Dir(p.File) == path.Dir(s.home()) {
		return p.File != ""
	}
	from := dependency(p.File)
	return !isStandard(p.File) && (from == "" || from == dependency(s.home()))
}

// dependency returns the folder of the downloaded or vendored code that a file is in, or "".
func dependency(file string) string {
	if module, rest, ok := strings.Cut(file, "@v"); ok {
		version, _, _ := strings.Cut(rest, "/")
		return module + version
	} else if strings.Contains(file, "/vendor/") {
		return path.Dir(file)
	}
	return ""
}

// depth returns the index of the call that stands for a site: the innermost of the user's own, if it has any.
func (s *sites) depth(at *site) int {
	stack := at.resolve().stack
	if i := slices.IndexFunc(stack, s.isOwn); i >= 0 {
		return i
	}
	if i := slices.IndexFunc(stack, func(p trace.Position) bool { return !isStandard(p.File) }); i >= 0 {
		return i
	}
	return max(slices.IndexFunc(stack, func(p trace.Position) bool {
		return !trace.IsLibrary(p.Function) && !strings.HasPrefix(p.Function, "net.")
	}), 0)
}

func (s *sites) where(at *site) trace.Position {
	if stack := at.resolve().stack; len(stack) > 0 {
		return stack[s.depth(at)]
	}
	return trace.Position{}
}

// inside returns the function that is called from where a site is, if its operation is not on that line itself.
func (s *sites) inside(at *site) string {
	if i := s.depth(at); i > 0 {
		return s.functionName(at.stack[i-1])
	}
	return ""
}

// functionName leaves out the package if it is the test's. A literal is "f.func", after the function
// that it is written in: its number would differ with inlining, and with translation.
func (s *sites) functionName(p trace.Position) string {
	pkg, name, _ := strings.Cut(unqualified(p.Function), ".")
	if len(pkg) > 1 && strings.TrimRight(pkg, "0123456789") == "v" { // as in math/rand/v2
		pkg = path.Base(path.Dir(p.Function))
	}
	if parts := strings.Split(name, "."); isLiteral(name) {
		for len(parts) > 1 && isLiteral(parts[len(parts)-1]) {
			parts = parts[:len(parts)-1]
		}
		first := len(parts) - 1
		if first > 0 && strings.HasPrefix(parts[first-1], "(") {
			first--
		}
		if name = strings.Join(parts[first:], ".") + ".func"; first > 0 { // it may have been inlined from another package
			return name
		}
	}
	if path.Dir(p.File) == path.Dir(s.home()) {
		return name
	}
	return pkg + "." + name
}

func (s *sites) file(name string) *source.File {
	file, known := s.files[name]
	if !known {
		if file = source.Read(name); s.files == nil {
			s.files = map[string]*source.File{}
		}
		s.files[name] = file
	}
	return file
}

// longestQuote is the most runes of a line that are shown.
const longestQuote = 72

// quote returns the text of a line, or "".
func (s *sites) quote(p trace.Position) string {
	line, _ := s.file(p.File).Line(p.Line)
	text := []rune(strings.ReplaceAll(strings.TrimSpace(line), "\t", " "))
	if len(text) > longestQuote {
		return string(text[:longestQuote-3]) + "..."
	}
	return string(text)
}

func brief(p trace.Position) string {
	if p.File == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", path.Base(p.File), p.Line)
}

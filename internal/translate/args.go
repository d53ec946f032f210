package translate

import (
	"fmt"
	"slices"
	"strings"
)

// A Verb is a subcommand of the go command.
type Verb string

// These are the verbs that gmp has too.
const (
	Run   Verb = "run"
	Build Verb = "build"
	Test  Verb = "test"
)

// Args is a command line, sorted by who reads each part.
type Args struct {
	Own []string // gmp's flags

	verb     Verb
	dir      string   // from -C
	loading  []string // flags that affect what is compiled
	flags    []string // every flag for the go command
	patterns []string
	rest     []string // for the program

	replayFlags []string // those that may change what a test does
	testsOwn    []string // likewise, if the test defines them
	verbose     bool
}

type flagKind struct{ loads, takesValue bool }

var goFlags = func() map[string]flagKind {
	kinds := map[string]flagKind{}
	for kind, names := range map[flagKind]string{
		{true, true}:   "asmflags buildmode compiler gcflags installsuffix ldflags mod p pgo pkgdir tags toolexec",
		{true, false}:  "buildvcs linkshared modcacherw trimpath",
		{false, true}:  "C benchtime count cpu exec list o outputdir parallel run shuffle skip timeout vet",
		{false, false}: "a artifacts benchmem failfast fullpath json n short v work x",
	} {
		for name := range strings.FieldsSeq(names) {
			kinds[name] = kind
		}
	}
	return kinds
}()

// refusedFlags gives, for flags that cannot work, the reason.
var refusedFlags = map[string]string{
	"cover covermode coverpkg coverprofile": "the go command would instrument the original files, and build those",
	"race":                                  "gmp's own synchronization would hide races from the detector; use the go command for that",
	"asan msan":                             "gmp does not support the sanitizers",
	"overlay modfile":                       "gmp gives the go command an overlay and a go.mod of its own",
	"bench fuzz fuzztime fuzzminimizetime":  "gmp test explores tests; use go test for benchmarks and fuzzing",
	"vet":                                   "vet would see the translated files; use go vet",
	"c":                                     "the test binary needs gmp test to direct it",
	"trace":                                 "Go's tracer does not see tasks; use --trace",

	"blockprofile blockprofilerate cpuprofile memprofile memprofilerate mutexprofile mutexprofilefraction": "schedules run in other processes, which are not profiled",
}

func checkFlag(arg string) error {
	name, value, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
	for names, reason := range refusedFlags {
		if slices.Contains(strings.Fields(names), strings.TrimPrefix(name, "test.")) && value != "false" && value != "off" {
			return fmt.Errorf("-%s cannot be used: %s", name, reason)
		}
	}
	return nil
}

// ParseArgs reads a command line as the go command would. own reports whether gmp has a
// flag, as it is written, and whether that takes a value.
func ParseArgs(verb Verb, args []string, own func(flag string) (is, takesValue bool)) (*Args, error) {
	a := &Args{verb: verb}
	patternsEnded := false
	for len(args) > 0 {
		arg := args[0]
		if !strings.HasPrefix(arg, "-") {
			if verb != Test {
				a.takeOperands(args)
				break
			} else if patternsEnded {
				a.rest = args
				break
			}
			a.patterns, args = append(a.patterns, arg), args[1:]
			continue
		}
		written, value, hasValue := strings.Cut(arg, "=")
		name := strings.TrimPrefix(strings.TrimLeft(written, "-"), "test.")
		if verb == Test && (name == "args" || name == "") {
			a.rest = args
			break
		}
		kind, known := goFlags[name]
		isOwn, takesValue := own(written)
		if !isOwn {
			if err := checkFlag(arg); err != nil {
				return nil, err
			} else if !known && verb != Test {
				return nil, fmt.Errorf("unknown flag %s", written)
			}
			// An unknown flag is the test's, and so is the word after it.
			takesValue = kind.takesValue || !known && len(args) > 1 && !strings.HasPrefix(args[1], "-")
			patternsEnded = patternsEnded || !known || len(a.patterns) > 0
		}
		words := args[:1]
		if takesValue && !hasValue {
			if len(args) == 1 {
				return nil, fmt.Errorf("%s needs a value", written)
			}
			words, value = args[:2], args[1]
		}
		switch args = args[len(words):]; {
		case isOwn:
			a.Own = append(a.Own, words...)
		case name == "C":
			a.dir, a.replayFlags = value, append(a.replayFlags, words...)
		default:
			a.addGoFlag(name, value, words)
		}
	}
	return a, nil
}

func (a *Args) addGoFlag(name, value string, words []string) {
	kind, known := goFlags[name]
	if a.flags = append(a.flags, words...); kind.loads {
		a.loading = append(a.loading, words...)
	}
	switch {
	case name == "v" || name == "json":
		a.verbose = a.verbose || value != "false"
	case !known: // the go command takes no package after it
		a.testsOwn = append(a.testsOwn, words...)
	case kind.loads || name == "short" || name == "skip":
		a.replayFlags = append(a.replayFlags, words...)
	}
}

func (a *Args) takeOperands(args []string) {
	n := len(args)
	if a.verb == Run {
		if n = slices.IndexFunc(args, func(arg string) bool { return !strings.HasSuffix(arg, ".go") }); n < 0 {
			n = len(args)
		}
		n = max(n, 1)
	}
	a.patterns, a.rest = args[:n], args[n:]
}

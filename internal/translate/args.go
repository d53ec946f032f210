package translate

import (
	"cmp"
	"fmt"
	"go/build"
	"maps"
	"regexp"
	"slices"
	"strconv"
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
	flags    []string // every flag for the go command
	patterns []string
	rest     []string // for the program

	shared   []string          // the flags that the runtime must be built with too
	unkeyed  []string          // those of them that may apply to it alone
	settings map[string]string // the last value of each of the go command's flags

	replayFlags []string // those that may change what a test does
	testsOwn    []string // likewise, if the test defines them
	buildFlags  []string // those that a build without gmp needs
}

// A flagKind is what one of the go command's flags does.
type flagKind struct {
	affects    effect
	takesValue bool
}

type effect uint8

const (
	nothingCompiled effect = iota
	theProgram
	everyPackage
)

var goFlags = func() map[string]flagKind {
	kinds := map[string]flagKind{}
	for kind, names := range map[flagKind]string{
		{everyPackage, true}:  "asmflags buildmode compiler gcflags installsuffix p tags",
		{everyPackage, false}: "linkshared race trimpath",
		{theProgram, true}:    "covermode coverpkg ldflags mod modfile overlay pgo pkgdir toolexec",
		{theProgram, false}:   "buildvcs cover modcacherw",
		{nothingCompiled, true}: "C bench benchtime blockprofile blockprofilerate count coverprofile cpu cpuprofile exec fuzz fuzzminimizetime " +
			"fuzztime list memprofile memprofilerate mutexprofile mutexprofilefraction o outputdir parallel run shuffle skip timeout vet",
		{nothingCompiled, false}: "a artifacts benchmem c failfast fullpath json n short v work x",
	} {
		for name := range strings.FieldsSeq(names) {
			kinds[name] = kind
		}
	}
	return kinds
}()

// refusedFlags gives, for flags that cannot work, the reason.
var refusedFlags = map[string]string{
	"asan msan": "gmp does not support the sanitizers",
	"vet":       "vet would see the translated packages; use go vet",
	"trace":     "Go's tracer does not see tasks; use --trace",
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
	a := &Args{verb: verb, settings: map[string]string{}}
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
	a.flags = append(a.flags, words...)
	a.note(name, value)
	if kind.affects != nothingCompiled && !strings.HasPrefix(name, "cover") {
		a.buildFlags = append(a.buildFlags, words...)
	}
	switch {
	case !known: // the go command takes no package after it
		a.testsOwn = append(a.testsOwn, words...)
	case kind.affects != nothingCompiled || slices.Contains(strings.Fields("count cpu parallel short skip timeout"), name):
		a.replayFlags = append(a.replayFlags, words...)
	}
}

// note keeps what the runtime's build needs to know of a flag.
func (a *Args) note(name, value string) {
	kind := goFlags[name]
	if !kind.takesValue {
		value = cmp.Or(value, "true")
	}
	a.settings[name] = value
	perPackage := name == "gcflags" || name == "asmflags"
	if pattern, _, _ := strings.Cut(value, "="); kind.affects != everyPackage ||
		perPackage && (pattern == "" || pattern[0] == '-' || build.IsLocalImport(pattern)) { // for the user's own packages
		return
	}
	a.shared = append(a.shared, "-"+name+"="+value)
	if perPackage || name == "tags" {
		a.unkeyed = append(a.unkeyed, "-"+name+"="+value)
	}
}

func (a *Args) isSet(name string) bool {
	set, _ := strconv.ParseBool(a.settings[name])
	return set
}

// addEnvironment notes the flags in GOFLAGS, which come before those on the command line.
func (a *Args) addEnvironment(goFlags string) error {
	before := &Args{settings: map[string]string{}}
	for _, flag := range splitFields(goFlags) {
		if err := checkFlag(flag); err != nil {
			return err
		}
		name, value, _ := strings.Cut(strings.TrimLeft(flag, "-"), "=")
		before.note(name, value)
	}
	maps.Copy(before.settings, a.settings)
	a.shared, a.unkeyed, a.settings = append(before.shared, a.shared...), append(before.unkeyed, a.unkeyed...), before.settings
	return nil
}

var field = regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`)

// splitFields undoes quoteFields.
func splitFields(text string) []string {
	words := field.FindAllString(text, -1)
	for i, word := range words {
		if len(word) > 1 && (word[0] == '"' || word[0] == '\'') {
			words[i] = word[1 : len(word)-1]
		}
	}
	return words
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

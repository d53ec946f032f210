package harness

import (
	"flag"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A Filter selects subtests as -run and -skip do.
type Filter struct{ Run, Skip string }

func flagValue(name string) string { return flag.Lookup("test." + name).Value.String() }

// OwnFilter returns that of this process.
func OwnFilter() Filter { return Filter{flagValue("run"), flagValue("skip")} }

// Selects reports whether the test of this full name is to run.
func (f Filter) Selects(name string) bool {
	levels := strings.Split(name, "/")
	matches := func(pattern []string) bool {
		for i := range min(len(pattern), len(levels)) {
			if ok, _ := regexp.MatchString(Sanitize(pattern[i]), levels[i]); !ok { // package testing has checked it
				return false
			}
		}
		return true
	}
	matchesWhole := func(pattern []string) bool { return len(pattern) <= len(levels) && matches(pattern) }
	return (f.Run == "" || slices.ContainsFunc(alternatives(f.Run), matches)) &&
		(f.Skip == "" || !slices.ContainsFunc(alternatives(f.Skip), matchesWhole))
}

// alternatives splits a pattern at each | and then each / that is not enclosed or escaped.
func alternatives(pattern string) (all [][]string) {
	var levels []string
	start, brackets, parentheses := 0, 0, 0
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '[':
			brackets++
		case c == ']':
			brackets = max(brackets-1, 0)
		case brackets > 0:
		case c == '(':
			parentheses++
		case c == ')':
			parentheses--
		case parentheses == 0 && (c == '/' || c == '|'):
			levels, start = append(levels, pattern[start:i]), i+1
			if c == '|' {
				all, levels = append(all, levels), nil
			}
		}
	}
	return append(all, append(levels, pattern[start:]))
}

// Sanitize spells a subtest's name as package testing does.
func Sanitize(name string) string {
	var out strings.Builder
	for _, r := range name {
		if unicode.IsSpace(r) {
			out.WriteByte('_')
		} else if strconv.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

// Package grouping is the rules of --group, which the command checks and the facade applies.
package grouping

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/gmp/gmp/internal/sched"
)

// A Rule puts in a group the goroutines that some packages start. Rules with one name share it.
type Rule struct {
	Name     string
	Packages *regexp.Regexp
	Weight   int     // 0 if it is not given
	CPU      float64 // likewise
}

// Join checks rules as they were written, and makes one string of them for Split.
func Join(written []string) (string, error) {
	joined := strings.Join(written, "\n")
	_, err := Split(joined)
	if err == nil && strings.Count(joined, "\n") >= max(len(written), 1) {
		err = fmt.Errorf("--group %q has a line break", joined)
	}
	return joined, err
}

// Split returns the rules, in order.
func Split(joined string) (rules []Rule, err error) {
	for line := range strings.Lines(joined) {
		line = strings.TrimSuffix(line, "\n")
		r, err := parse(line)
		for _, earlier := range rules {
			if err == nil && earlier.Name == r.Name && (r.Weight != 0 && r.Weight != earlier.Weight || r.CPU != 0 && r.CPU != earlier.CPU) {
				err = fmt.Errorf("give the limits of %q where it is first named", r.Name)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("--group %s: %w", line, err)
		}
		rules = append(rules, r)
	}
	return rules, nil
}

func parse(written string) (r Rule, err error) {
	parts := strings.Split(written, ",")
	name, pattern, _ := strings.Cut(parts[0], "=")
	switch r.Name = name; {
	case name == "" || pattern == "":
		return r, fmt.Errorf("want NAME=PATTERN[,weight=N][,cpu=F]")
	case name == sched.RootName:
		return r, fmt.Errorf("%q is the name of the runtime's own group", name)
	case strings.HasPrefix(pattern, "./") || strings.HasPrefix(pattern, "../") || pattern == ".":
		return r, fmt.Errorf("want an import path, such as example.com/app/batch/..., or main")
	}
	if r.Packages, err = compile(pattern); err != nil {
		return r, err
	}
	for _, option := range parts[1:] {
		switch key, value, _ := strings.Cut(option, "="); key {
		case "weight":
			if r.Weight, err = strconv.Atoi(value); err != nil || r.Weight < 1 || r.Weight > sched.MaxWeight {
				return r, fmt.Errorf("weight is %q: want 1 to %d", value, sched.MaxWeight)
			}
		case "cpu":
			if r.CPU, err = strconv.ParseFloat(value, 64); err != nil || !(r.CPU > 0) || math.IsInf(r.CPU, 0) {
				return r, fmt.Errorf("cpu is %q: want a positive number of cores", value)
			}
		default:
			return r, fmt.Errorf("unknown option %q: want weight or cpu", key)
		}
	}
	return r, nil
}

// compile follows the go command: "..." matches anything, and a/... matches a too.
func compile(pattern string) (*regexp.Regexp, error) {
	expression := regexp.QuoteMeta(pattern)
	if stem, ok := strings.CutSuffix(expression, `/\.\.\.`); ok {
		expression = stem + `(/.*)?`
	}
	return regexp.Compile("^" + strings.ReplaceAll(expression, `\.\.\.`, `.*`) + "$")
}

package harness

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// Limits are the settings that a test's directives can change.
type Limits struct {
	Schedules  int           // or 0 for no limit
	For        time.Duration // likewise
	AllowLeaks bool
	Pauses     time.Duration // the longest
	Skip       string        // why the test is not to run, if it is not
}

// DefaultPauses is more than most tests sleep for something to happen, and less than most wait before giving up.
const DefaultPauses = 250 * time.Millisecond

// DirectivePrefix begins a comment on a test that changes its Limits.
const DirectivePrefix = "//gmp:"

// CheckDirective returns what is wrong with such a comment, if anything.
func CheckDirective(comment string) error { return new(Limits).follow(comment) }

func splitDirective(comment string) (name, value string) {
	text := strings.TrimPrefix(comment, DirectivePrefix)
	if end := strings.IndexAny(text, " \t"); end >= 0 {
		return text[:end], strings.TrimSpace(text[end:])
	}
	return text, ""
}

func (l *Limits) follow(comment string) (err error) {
	switch name, value := splitDirective(comment); name {
	case "schedules":
		if l.Schedules, err = strconv.Atoi(value); err != nil || l.Schedules <= 0 {
			return errors.New("want a number above zero")
		}
	case "for":
		if l.For, err = time.ParseDuration(value); err != nil || l.For <= 0 {
			return errors.New("want a duration above zero, such as 30s")
		}
	case "pauses":
		if l.Pauses = DefaultPauses; value != "" {
			if l.Pauses, err = time.ParseDuration(value); err != nil || l.Pauses < 0 {
				return errors.New("want nothing, a duration such as 50ms, or 0 for no pauses")
			}
		}
	case "allow-leaks":
		l.AllowLeaks = true // any value is a reason
	case "skip":
		if l.Skip = value; value == "" {
			return errors.New("want a reason")
		}
	default:
		return fmt.Errorf("want %s and then for, schedules, pauses, allow-leaks or skip", DirectivePrefix)
	}
	return nil
}

// Direct gives a test's function its directives, which have been checked. w may be nil.
func (w *Worker) Direct(function reflect.Value, comments []string) {
	if w == nil {
		return
	}
	limits := w.Limits
	for _, comment := range comments {
		if name, _ := splitDirective(comment); name == "for" || name == "schedules" { // one alone lifts the other, as with the flags
			limits.For, limits.Schedules = 0, 0
		}
	}
	for _, comment := range comments {
		limits.follow(comment)
	}
	w.directed[function.Pointer()] = limits
}

func (w *Worker) limitsOf(t Test) Limits {
	if limits, ok := w.directed[t.Function().Pointer()]; ok {
		return limits
	}
	return w.Limits
}

package trial

import (
	"fmt"
	"regexp"
	"strings"
)

// summary says in a line what was explored.
func (r Report) summary() string {
	switch {
	case r.Strategy == replayName:
		return fmt.Sprintf("%v, in a replay", r.Verdict)
	case r.Verdict >= Failed && r.Strategy != "":
		return fmt.Sprintf("%v, in schedule %d (%s)", r.Verdict, r.Schedules, r.Strategy)
	case r.Verdict >= Failed:
		return fmt.Sprintf("%v, in schedule %d", r.Verdict, r.Schedules)
	case r.Complete:
		return fmt.Sprintf("%v %s: exhaustive search finished", r.Verdict, count(r.Schedules, "schedule"))
	case r.Strategy != "":
		return fmt.Sprintf("%v %s: %s did not finish", r.Verdict, count(r.Schedules, "schedule"), r.Strategy)
	}
	return fmt.Sprintf("%v %s", r.Verdict, count(r.Schedules, "schedule"))
}

// String is the summary and, after a failure, the story, the logs and the detail.
func (r Report) String() string {
	parts := []string{r.summary()}
	if s := r.Story; s != nil && r.Verdict >= Failed {
		parts = append(parts, s.WithHeading())
	}
	parts = append(parts, r.Logs...)
	if r.Detail != "" {
		parts = append(parts, r.Detail)
	}
	return strings.Join(parts, "\n")
}

var plainWord = regexp.MustCompile(`^[\w./,@:=-]+$`)

// ShellWord quotes text, if need be, for a command that the user will paste.
func ShellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

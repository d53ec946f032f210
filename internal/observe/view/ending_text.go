package view

import (
	"fmt"
	"strings"
)

// write is for a terminal.
func (e *ending) write(b *strings.Builder, lang Lang) {
	fmt.Fprintf(b, "\n%s\n", e.Heading)
	for _, text := range []string{e.Message, e.Cycle.String(), e.Replay} {
		if text != "" {
			fmt.Fprintln(b, " ", strings.ReplaceAll(text, "\n", "\n  "))
		}
	}
	if len(e.Story) > 0 {
		fmt.Fprintf(b, "\n%s\n", lang.Of(labels["howItCame"]))
	}
	for i, m := range e.Story {
		fmt.Fprintf(b, "  %d. %s%s\n", i+1, m.Line, choose(m.Clock == "", "", " ("+m.Clock+")"))
		e.writePlace(b, m.Where)
	}
	if len(e.Tasks) > 0 {
		fmt.Fprintf(b, "\n%s\n", lang.Of(labels["tasksAtEnd"]))
	}
	for _, t := range e.Tasks {
		fmt.Fprintln(b, " ", t.State)
		for _, frame := range t.Stack {
			e.writePlace(b, frame)
		}
		for _, h := range t.Holds {
			fmt.Fprintln(b, "   ", h.Line)
			e.writePlace(b, h.Where)
		}
		if t.Origin != nil {
			fmt.Fprintln(b, "   ", t.Origin)
		}
	}
}

func (e *ending) writePlace(b *strings.Builder, p place) {
	if p.Label != "" {
		fmt.Fprintln(b, "     ", strings.TrimSpace(p.Label+"    "+strings.TrimSpace(e.Sources[p.File][p.Line])))
	}
}

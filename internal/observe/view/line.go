package view

import "strings"

// A line is a sentence, in which the page sets tasks and code apart.
type line []word

type word struct {
	Text string `json:"text"`
	Task int    `json:"task,omitempty"` // a row of the page's table of tasks
	Code bool   `json:"code,omitempty"`
}

func (l line) String() string {
	var b strings.Builder
	for _, w := range l {
		b.WriteString(w.Text)
	}
	return b.String()
}

// compose puts lines in place of {0}, {1} and so on.
func (l Lang) compose(t Text, values ...line) (whole line) {
	text := l.Of(t)
	for {
		before, after, found := strings.Cut(text, "{")
		whole = append(whole, word{Text: before})
		if !found {
			return whole
		}
		whole, text = append(whole, values[after[0]-'0']...), after[2:]
	}
}

func (l Lang) list(items []line) (whole line) {
	for i, item := range items {
		if i > 0 {
			whole = append(whole, word{Text: l.Of(Text{", ", "、"})})
		}
		whole = append(whole, item...)
	}
	return whole
}

func code(text string) line { return line{{Text: printable(text), Code: true}} }

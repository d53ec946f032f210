package measure

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Report is the outcome of a measurement. Its fields are its JSON form.
type Report interface {
	Tables() []Table
}

// A Table is a report's form for people.
type Table struct {
	Title string
	// Labels is the number of leading columns that hold words, and so align left.
	Labels int
	Header []string
	// Rows may be shorter than Header.
	Rows  [][]string
	Notes []string
}

// note adds a note unless the table has it already.
func (t *Table) note(s string) {
	if !slices.Contains(t.Notes, s) {
		t.Notes = append(t.Notes, s)
	}
}

// WriteJSON writes r as indented JSON.
func WriteJSON(w io.Writer, r Report) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}

// WriteTables writes r as aligned text.
func WriteTables(w io.Writer, r Report) error {
	var out bytes.Buffer
	for i, t := range r.Tables() {
		if i > 0 {
			out.WriteString("\n")
		}
		out.WriteString(t.Title + "\n\n")
		t.writeRows(&out)
		if len(t.Notes) > 0 {
			out.WriteString("\n" + strings.Join(t.Notes, "\n") + "\n")
		}
	}
	_, err := out.WriteTo(w)
	return err
}

// writeRows does its own padding because tabwriter aligns all columns the same way.
func (t Table) writeRows(out *bytes.Buffer) {
	rows := append([][]string{t.Header}, t.Rows...)
	widths := make([]int, len(t.Header))
	for _, row := range rows {
		for i, s := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(s))
		}
	}
	for _, row := range rows {
		padded := make([]string, len(row))
		for i, s := range row {
			padding := strings.Repeat(" ", widths[i]-utf8.RuneCountInString(s))
			if i < t.Labels {
				padded[i] = s + padding
			} else {
				padded[i] = padding + s
			}
		}
		out.WriteString(strings.TrimRight(strings.Join(padded, "  "), " ") + "\n")
	}
}

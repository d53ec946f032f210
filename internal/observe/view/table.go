package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

// A table is part of a summary.
type table struct {
	Title  string   `json:"title"`
	Note   string   `json:"note,omitempty"`
	Header []string `json:"header"`
	Rows   []row    `json:"rows"`
	Wide   bool     `json:"wide,omitempty"` // it needs the whole width of the page
}

type row struct {
	Cells []string `json:"cells"`
	Links []link   `json:"links,omitempty"`
	Depth int      `json:"depth,omitempty"` // in a tree
	// Chart is heights from 0 to 1, which the page draws in place of the last cell.
	Chart []float32 `json:"chart,omitempty"`
}

// A link leads from a cell to a moment of a task, which is a row of the page's table of tasks.
type link struct {
	Cell int   `json:"cell"`
	At   int64 `json:"at"`
	Task int   `json:"task"`
}

// table starts one, whose header's cells are separated by bars.
func (l Lang) table(title, header Text) table {
	return table{Title: l.Of(title), Header: strings.Split(l.Of(header), "|")}
}

func (t *table) add(cells ...string) { t.Rows = append(t.Rows, row{Cells: cells}) }

func withRows(tables ...table) []table {
	return slices.DeleteFunc(tables, func(t table) bool { return len(t.Rows) == 0 })
}

// write aligns by width on the screen, which text/tabwriter gets wrong for Chinese.
func (t table) write(b *strings.Builder) {
	var lines [][]string
	if t.Header != nil {
		lines = append(lines, t.Header)
	}
	for _, r := range t.Rows {
		lines = append(lines, append([]string{strings.Repeat("  ", r.Depth) + r.Cells[0]}, r.Cells[1:]...))
	}
	widths := make([]int, len(lines[0]))
	for _, cells := range lines {
		for i, cell := range cells {
			widths[i] = max(widths[i], uniseg.StringWidth(cell))
		}
	}
	fmt.Fprintf(b, "\n%s\n", t.Title)
	for _, cells := range lines {
		line := ""
		for i, cell := range cells {
			line += "  " + cell + strings.Repeat(" ", widths[i]-uniseg.StringWidth(cell))
		}
		fmt.Fprintln(b, strings.TrimRight(line, " "))
	}
	if t.Note != "" {
		fmt.Fprintln(b, " ", t.Note)
	}
}

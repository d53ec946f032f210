package measure

import (
	"bytes"
	"fmt"
	"html"
	"io"
	"math"
)

// The chart's layout, in pixels.
const (
	chartWidth  = 860
	chartMargin = 16
	plotLeft    = 220
	plotRight   = 680
	plotTop     = 84
	rowHeight   = 20
	barHeight   = 13
)

// One colour for each policy, from Okabe and Ito's set for colour-blind readers.
var policyColours = [...]string{"#0072b2", "#cc79a7", "#d55e00", "#e69f00", "#009e73", "#56b4e9"}

// WriteSVG draws each cell's ratio as a bar from 1. The axis is logarithmic, so
// twice as fast and twice as slow look equally far.
func (c *Comparison) WriteSVG(w io.Writer) error {
	ch := &chart{minExp: -1, maxExp: 1, y: plotTop}
	workloads := c.byWorkload()
	rows := len(workloads)
	for _, r := range c.Results {
		rows += len(r.Cells)
		for _, cell := range r.Cells {
			if cell.Skipped == "" {
				ch.include(cell.Ratio)
			}
		}
	}
	bottom := plotTop + rows*rowHeight
	height := bottom + 2*rowHeight

	fmt.Fprintf(ch, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d"`+
		` font-family="sans-serif" font-size="12" fill="#222">`+"\n", chartWidth, height)
	fmt.Fprintln(ch, `<rect width="100%" height="100%" fill="white"/>`)
	ch.text(chartMargin, 26, `font-size="16" font-weight="bold"`, "Goroutine time / gmp time: to the right, gmp is faster")
	ch.text(chartMargin, 46, `fill="#666"`, c.Host.String()+"; "+c.settings())
	ch.axis(bottom)
	oversubscribed := false
	for _, results := range workloads {
		ch.heading(results[0].Workload + ": " + results[0].Description)
		for i := range results[0].Cells {
			for _, r := range results {
				ch.bar(r, r.Cells[i])
				oversubscribed = oversubscribed || r.Oversubscribed
			}
		}
	}
	if oversubscribed {
		ch.text(chartMargin, bottom+rowHeight, `fill="#666"`, "* more processors than cores")
	}
	fmt.Fprintln(ch, "</svg>")
	_, err := ch.WriteTo(w)
	return err
}

type chart struct {
	bytes.Buffer
	minExp, maxExp int // The axis runs between these powers of two.
	y              int // The top of the next row.
}

func (ch *chart) include(ratio float64) {
	if ratio > 0 {
		ch.minExp = min(ch.minExp, int(math.Floor(math.Log2(ratio))))
		ch.maxExp = max(ch.maxExp, int(math.Ceil(math.Log2(ratio))))
	}
}

func (ch *chart) x(ratio float64) int {
	fraction := (math.Log2(ratio) - float64(ch.minExp)) / float64(ch.maxExp-ch.minExp)
	return plotLeft + int(max(fraction, 0)*(plotRight-plotLeft))
}

func (ch *chart) text(x, y int, attributes, s string) {
	fmt.Fprintf(ch, `<text x="%d" y="%d" %s>%s</text>`+"\n", x, y, attributes, html.EscapeString(s))
}

func (ch *chart) axis(bottom int) {
	for exp := ch.minExp; exp <= ch.maxExp; exp++ {
		ratio := math.Exp2(float64(exp))
		label, stroke := fmt.Sprint(ratio), "#ddd"
		if exp < 0 {
			label = fmt.Sprint("1/", 1/ratio)
		} else if exp == 0 {
			stroke = "#222"
		}
		fmt.Fprintf(ch, `<path d="M%d %dV%d" stroke="%s"/>`+"\n", ch.x(ratio), plotTop-4, bottom, stroke)
		ch.text(ch.x(ratio), plotTop-10, `text-anchor="middle"`, label)
	}
}

func (ch *chart) heading(s string) {
	// The band hides the grid behind the words.
	fmt.Fprintf(ch, `<rect y="%d" width="100%%" height="%d" fill="#f3f3f3"/>`+"\n", ch.y+1, rowHeight-2)
	ch.text(chartMargin, ch.y+14, `font-weight="bold"`, s)
	ch.y += rowHeight
}

func (ch *chart) bar(r Result, cell Cell) {
	top, baseline := ch.y+(rowHeight-barHeight)/2, ch.y+14
	ch.y += rowHeight
	ch.text(plotLeft-chartMargin, baseline, `text-anchor="end"`, fmt.Sprintf("%s, procs %s", cell.Policy, r.procsLabel()))
	if cell.Skipped != "" {
		ch.text(plotRight+chartMargin, baseline, `fill="#666"`, "skipped")
		return
	}
	one, end := ch.x(1), ch.x(cell.Ratio)
	fmt.Fprintf(ch, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`+"\n",
		min(one, end), top, max(one-end, end-one, 1), barHeight, policyColours[int(cell.Policy)%len(policyColours)])
	ch.text(plotRight+chartMargin, baseline, `font-weight="bold"`, FormatRatio(cell.Ratio, cell.Significant))
	ch.text(chartWidth-chartMargin, baseline, `text-anchor="end"`, cell.Time.String())
}

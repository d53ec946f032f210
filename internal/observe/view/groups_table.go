package view

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A groupLine is a group with its descendants' time added to its own.
type groupLine struct {
	node     *groupNode
	depth    int
	due      float64 // its part of the whole by weight, or 0 if that is not known
	ran, cpu float64
	parts    [chartWidth]float64 // of cpu or, if the trace has none, of ran
}

// lines lists the tree, each parent before its children.
func (g *groupTree) lines() (all []*groupLine) {
	children := map[*groupNode][]*groupNode{}
	for _, id := range slices.Sorted(maps.Keys(g.nodes)) {
		n := g.nodes[id]
		parent := cmp.Or(n.parent, &g.top)
		children[parent] = append(children[parent], n)
	}
	var visit func(n *groupNode, depth int, due float64) *groupLine
	visit = func(n *groupNode, depth int, due float64) *groupLine {
		line := &groupLine{node: n, depth: depth, due: due, ran: n.ran.total, cpu: n.cpu.total}
		if g.sampled {
			line.parts = n.cpuParts()
		} else if n.ran.parts != nil {
			line.parts = *n.ran.parts
		}
		all = append(all, line)
		below := children[n]
		if n.others != nil {
			below = append(below, n.others)
		}
		weights := n.weightsOf(below)
		for _, child := range below {
			line.add(visit(child, depth+1, due*float64(child.weight)/weights))
		}
		return line
	}
	visit(&g.top, -1, 1)
	return all
}

// ownWeight is that of a parent's own tasks among its children. It is sched.DefaultWeight.
const ownWeight = 100

// weightsOf sums what competes within n. It is infinite if some weight is not known.
func (n *groupNode) weightsOf(children []*groupNode) (sum float64) {
	if n.ran.total > 0 {
		sum = ownWeight
	}
	for _, child := range children {
		sum += choose(child.weight > 0, float64(child.weight), math.Inf(1))
	}
	return sum
}

func (l *groupLine) add(child *groupLine) {
	l.ran, l.cpu = l.ran+child.ran, l.cpu+child.cpu
	for i, part := range child.parts {
		l.parts[i] += part
	}
}

// table has no rows if there is only the root group.
func (g *groupTree) table(lang Lang, name func(id uint64) string) table {
	t := lang.table(Text{"Groups", "组"}, choose(g.sampled,
		Text{"group|weight|share|caps|running|CPU|of all|CPU over time", "组|权重|份额|上限|运行|CPU|占比|CPU 随时间变化"},
		Text{"group|weight|share|caps|running|CPU|of all|running over time", "组|权重|份额|上限|运行|CPU|占比|运行随时间变化"}))
	t.Wide = true
	if !g.hasGroups() {
		return t
	}
	lines := g.lines()
	whole, peak, changed := lines[0], 0.0, false
	for _, l := range lines[1:] {
		peak = max(peak, slices.Max(l.parts[:]))
	}
	for _, l := range lines[1:] {
		n := l.node
		weight, due := "-", "-"
		if n.weight > 0 {
			weight, changed = decimal(n.weight)+choose(n.changed, "*", ""), changed || n.changed
		}
		if l.due > 0 {
			due = percent(l.due, 1)
		}
		cpu, part := "-", percent(l.ran, whole.ran)
		if g.sampled {
			cpu, part = briefSum(l.cpu), percent(l.cpu, whole.cpu)
		}
		chart := make([]float32, chartWidth)
		for i, part := range l.parts {
			chart[i] = float32(math.Round(1000*part/cmp.Or(peak, 1)) / 1000)
		}
		t.Rows = append(t.Rows, row{
			Cells: []string{n.label(lang, name), weight, due, n.caps(lang), briefSum(l.ran), cpu, part, sparkline(chart)},
			Depth: l.depth, Chart: chart,
		})
	}
	t.Note = lang.sprintf(Text{
		"A row includes those within it. A share is what the weights give if all have work. The charts run from %s to %s, and are %.3g cores high.",
		"每行包含其下级组。份额是各组都有任务时按权重应得的比例。图的时间范围是 %s 到 %s，满高为 %.3g 个核。",
	}, brief(g.from), brief(g.to), peak/cmp.Or(g.partWidth(), 1))
	if changed {
		t.Note += lang.Of(Text{" * Limits were set again: these are the last.", "* 限制曾被重新设置，这里是最后的值。"})
	}
	return t
}

func briefSum(ns float64) string { return brief(int64(math.Round(min(ns, 1<<62)))) }

func (n *groupNode) label(lang Lang, name func(id uint64) string) string {
	if n.parent != nil && n.parent.others == n {
		return lang.Of(Text{"(other groups)", "（其他组）"})
	}
	return name(n.id)
}

func (n *groupNode) caps(lang Lang) string {
	var caps []string
	if n.maxCPU > 0 {
		caps = append(caps, "MaxCPU "+strconv.FormatFloat(float64(n.maxCPU)/1e6, 'f', -1, 64))
	}
	if n.maxProcs > 0 {
		caps = append(caps, "MaxProcs "+decimal(n.maxProcs))
	}
	return cmp.Or(strings.Join(caps, lang.Of(Text{", ", "，"})), "-")
}

// sparkline draws a chart in text, with a dot where it is nothing.
func sparkline(chart []float32) string {
	const partsPerGlyph = 5
	glyphs := []rune("·▁▂▃▄▅▆▇█")
	var line []rune
	for parts := range slices.Chunk(chart, partsPerGlyph) {
		var sum float64
		for _, part := range parts {
			sum += float64(part)
		}
		line = append(line, glyphs[min(int(math.Ceil(8*sum/partsPerGlyph)), 8)])
	}
	return string(line)
}

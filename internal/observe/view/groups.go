package view

import (
	"encoding/binary"
	"time"

	"github.com/gmp/gmp/internal/observe/trace"
)

const (
	// maxGroups is how many have accounts of their own, since a program may make one for every request.
	maxGroups = 500
	// chartWidth is how many equal parts the window is cut into.
	chartWidth = 120
	// sampleReach is how long after a window a sample of CPU time is still looked for.
	sampleReach = int64(250 * time.Millisecond)
)

// A groupTree is the groups, and what each has used of a window.
type groupTree struct {
	from, to int64
	nodes    map[uint64]*groupNode
	folded   *trace.Table // for each group past maxGroups, the ID of its nearest ancestor in nodes
	top      groupNode    // the parent of the root group and of those that a runtime makes
	sampled  bool         // the trace has CPU times
}

type groupNode struct {
	id     uint64
	parent *groupNode // nil until the trace says
	others *groupNode // stands for the descendants that are folded into it

	weight, maxCPU, maxProcs int64
	changed                  bool // its limits were set again within the window

	ran, blocked, cpu load // of its own tasks
}

// A load is time, in all and in each part of a window.
type load struct {
	total float64
	parts *[chartWidth]float64
}

func newGroupTree(from, to int64) *groupTree {
	return &groupTree{from: from, to: to, nodes: map[uint64]*groupNode{}, folded: trace.NewTable()}
}

// hasGroups reports whether there are any besides the root group.
func (g *groupTree) hasGroups() bool {
	return len(g.nodes) > 1 || len(g.nodes) == 1 && g.nodes[0] == nil
}

// node returns where a group's accounts are kept, and whether they are its alone.
func (g *groupTree) node(id uint64) (n *groupNode, own bool) {
	if n = g.nodes[id]; n != nil {
		return n, true
	}
	if len(g.nodes) < maxGroups {
		g.nodes[id] = &groupNode{id: id}
		return g.nodes[id], true
	}
	ancestor, _ := binary.Uvarint(g.folded.Get(shelfKey(id)))
	parent := g.parentNamed(ancestor)
	if parent.others == nil {
		parent.others = &groupNode{parent: parent}
	}
	return parent.others, false
}

// parentNamed returns the nearest node to a group that is some other's parent.
func (g *groupTree) parentNamed(id uint64) *groupNode {
	if id == 0 { // the root group's children compete with it, and not within it
		return &g.top
	}
	n, own := g.node(id)
	return choose(own, n, n.parent)
}

func (g *groupTree) apply(e trace.Event) {
	id := uint64(e.Aux)
	switch e.Kind {
	case trace.Share:
		g.share(id, g.parentNamed(e.Task), count(e.Arg), e.Time)
	case trace.Cap:
		if n, own := g.node(id); own {
			n.maxCPU, n.maxProcs = count(e.Arg), count(e.Task)
		}
	case trace.Use:
		g.sampled = true
		n, _ := g.node(id)
		g.spread(&n.cpu, float64(e.Arg), e.Time-max(count(e.Task), 1), e.Time)
	}
}

func (g *groupTree) share(id uint64, parent *groupNode, weight, now int64) {
	if g.nodes[id] == nil && len(g.nodes) >= maxGroups {
		g.folded.Put(shelfKey(id), binary.AppendUvarint(nil, parent.id))
	}
	n, own := g.node(id)
	if !own {
		return
	}
	if n.parent == nil && !parent.within(n) {
		n.parent = parent
	}
	n.changed = n.changed || n.weight != 0 && now > g.from
	n.weight, n.maxCPU, n.maxProcs = weight, 0, 0
}

func (n *groupNode) within(ancestor *groupNode) bool {
	for n != nil && n != ancestor {
		n = n.parent
	}
	return n != nil
}

// readsOn takes an event from after the window, whose last moments only a later sample
// covers, and reports whether to go on looking.
func (g *groupTree) readsOn(e trace.Event) bool {
	if e.Kind == trace.Use {
		g.apply(e)
	}
	return g.hasGroups() && e.Time < g.to+sampleReach
}

// spent counts a time for which a task was running or blocked.
func (g *groupTree) spent(t *task, s state, from, to int64) {
	if to > g.from && to > from {
		n, _ := g.node(t.groupID)
		g.spread(choose(s == running, &n.ran, &n.blocked), float64(to-from), from, to)
	}
}

// cpuParts puts n's CPU time where it can have been used. It is billed in arrears, and in lumps on a busy
// machine, so what exceeds the time of its tasks in one part belongs to an earlier one, if that has room.
func (n *groupNode) cpuParts() (parts [chartWidth]float64) {
	var excess float64
	fill := func(i int) {
		taken := min(excess, n.ran.part(i)+n.blocked.part(i)-parts[i])
		parts[i], excess = parts[i]+taken, excess-taken
	}
	for i := chartWidth - 1; i >= 0; i-- {
		excess += n.cpu.part(i)
		fill(i)
	}
	for i := range parts {
		fill(i)
	}
	return parts
}

func (l load) part(i int) float64 {
	if l.parts == nil {
		return 0
	}
	return l.parts[i]
}

// spread adds an amount that was used evenly between two times, as far as that is in the window.
func (g *groupTree) spread(l *load, amount float64, from, to int64) {
	rate := amount / float64(to-from)
	from, to = max(from, g.from), min(to, g.to)
	if from >= to {
		return
	}
	if l.parts == nil {
		l.parts = new([chartWidth]float64)
	}
	l.total += rate * float64(to-from)
	width := g.partWidth()
	left, right := float64(from-g.from), float64(to-g.from)
	for i := int(left / width); i < chartWidth && float64(i)*width < right; i++ {
		l.parts[i] += rate * (min(right, float64(i+1)*width) - max(left, float64(i)*width))
	}
}

func (g *groupTree) partWidth() float64 { return float64(g.to-g.from) / chartWidth }

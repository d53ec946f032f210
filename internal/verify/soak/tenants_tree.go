package soak

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gmp/gmp"
)

const treeDepth = 3

// A groupTree is nested and keyed groups, and what the soak knows of them.
type groupTree struct {
	nodes []*node // each followed by its descendants
	// mostActive bounds MaxActive at each depth, however often it is set. 0 is no limit.
	mostActive [treeDepth]int
}

// A node is one group of a tree. Its counts cover its descendants.
type node struct {
	group  *gmp.Group
	parent *node
	index  int
	depth  int
	keyed  bool

	closing, closed atomic.Bool // Close has been called; has returned
	active          atomic.Int32
	ran, turnedAway atomic.Uint64 // jobs; the second with ErrFull
}

// newTree returns nil if it is too late.
func (a *agent) newTree() *groupTree {
	tree := new(groupTree)
	for depth := range tree.mostActive {
		tree.mostActive[depth] = a.rand.IntN(4)
	}
	top, err := a.rt.NewGroup(tree.config(a, 0))
	if !a.checkUnlessClosed(err) {
		return nil
	}
	tree.grow(a, &node{group: top})
	return tree
}

func (tree *groupTree) grow(a *agent, n *node) {
	n.index = len(tree.nodes)
	tree.nodes = append(tree.nodes, n)
	for range a.rand.IntN(2*(treeDepth-n.depth) - 1) {
		child := &node{parent: n, depth: n.depth + 1, keyed: a.oneIn(2)}
		var err error
		if child.keyed {
			child.group = n.group.Keyed(fmt.Sprint("key-", len(tree.nodes)))
		} else {
			child.group, err = n.group.NewGroup(tree.config(a, child.depth))
		}
		if a.check(err) {
			tree.grow(a, child)
		}
	}
}

func (tree *groupTree) config(a *agent, depth int) gmp.GroupConfig {
	config := randomShare(a.rand)
	config.MaxQueued = pick(a.rand, 0, 0, 1, 3)
	config.MaxQueueDelay = pick(a.rand, 0, 0, 0, 1+a.moment(), 5*time.Millisecond)
	if most := tree.mostActive[depth]; most > 0 {
		config.MaxActive = 1 + a.rand.IntN(most)
	}
	if depth+1 < treeDepth {
		config.PerKey = new(tree.config(a, depth+1))
	}
	return config
}

// lineage yields n, which may be nil, and its ancestors.
func (n *node) lineage(yield func(*node) bool) {
	for ; n != nil && yield(n); n = n.parent {
	}
}

func (n *node) inherits(is func(*node) bool) bool {
	return slices.ContainsFunc(slices.Collect(n.lineage), is)
}

func (n *node) within(outer *node) bool { return n.inherits(func(a *node) bool { return a == outer }) }

func (n *node) mayRefuse() bool { return n.inherits(func(a *node) bool { return a.closing.Load() }) }

// mustRefuse leaves out keys, which get a new group after theirs is closed.
func (n *node) mustRefuse() bool {
	return n.inherits(func(a *node) bool { return !a.keyed && a.closed.Load() })
}

// mayBeSeveral reports whether n's key may have a new group beside a closed one that has jobs.
func (n *node) mayBeSeveral() bool {
	return n.inherits(func(a *node) bool { return a.keyed && a.closing.Load() })
}

// find returns n's group, as it was kept or by its key.
func (n *node) find(a *agent) *gmp.Group {
	if n.keyed && a.oneIn(2) {
		if g := n.parent.group.Keyed(n.group.Name()); g.Name() == n.group.Name() { // and not its closed parent
			return g
		}
	}
	return n.group
}

func (n *node) close(a *agent) {
	n.closing.Store(true)
	a.check(n.group.Close())
	n.closed.Store(true)
}

// excuses reports whether err is a refusal that Close or Shutdown accounts for.
func (n *node) excuses(a *agent, err error) bool {
	return errors.Is(err, gmp.ErrClosed) && (n.mayRefuse() || a.over.Load())
}

// audit compares the groups' accounts with the soak's, once all their work has ended. It leaves
// out keyed groups, whose own start again when they are dropped.
func (tree *groupTree) audit(a *agent) {
	for _, n := range tree.nodes {
		if n.keyed {
			continue
		}
		s := n.group.Stats()
		switch {
		case s.ActiveJobs != 0 || s.QueuedJobs != 0 || s.Running != 0 || s.Queued != 0 || s.Spawned != s.Completed:
			a.failf("after Wait, Stats shows work: %+v", s)
		case s.Refused+s.Shed != n.turnedAway.Load():
			a.failf("%d jobs got ErrFull, but Stats has %d refused and %d shed", n.turnedAway.Load(), s.Refused, s.Shed)
		case s.Completed < n.ran.Load():
			a.failf("%d jobs ran, but Stats has %d tasks", n.ran.Load(), s.Completed)
		}
	}
}

package workload

import (
	"fmt"

	"github.com/gmp/gmp/parallel"
)

var fibContest = Contest{Name: "fib", Size: forkjoin.Size, Open: func(n int) Field {
	k := fibArgument(n)
	return Field{
		Description: forkjoin.Describe(n),
		Check:       equals(fibonacci(k)),
		Ours:        []Entry{{Name: "Recurse", Run: func() (uint64, error) { return parallel.Recurse(fibInParallel, k), nil }}},
		Peers: []Peer{
			{Name: "goroutines", Target: 100, Run: func() uint64 { return fibOnGoroutines(k) }},
			{Name: "plain recursion", Target: 1 / 2.5, Run: func() uint64 { return fibPlainly(k) }},
		},
	}
}}

func fibPlainly(k int) uint64 {
	if k < 2 {
		return uint64(k)
	}
	return fibPlainly(k-1) + fibPlainly(k-2)
}

func fibInParallel(r *parallel.Recursion[int, uint64], k int) uint64 {
	if k < 2 {
		return uint64(k)
	}
	r.Fork(k - 2)
	return fibInParallel(r, k-1) + r.Join()
}

var (
	balancedTree = treeContest("tree-balanced", "half of each subtree on each side", func(n int) int { return n / 2 })
	lopsidedTree = treeContest("tree-unbalanced", "nine tenths of each subtree on one side, chosen at random", func(n int) int {
		if scramble(n)%2 == 0 {
			return n / 10
		}
		return n - n/10
	})
)

// onLeft says how many of a node's n descendants are to its left.
func treeContest(name, shape string, onLeft func(n int) int) Contest {
	return Contest{Name: name, Size: 10_000_000, Open: func(n int) Field {
		nodes := make([]node, n)
		for i := range nodes {
			nodes[i].value = uint64(i)
		}
		root := link(nodes, onLeft)
		return Field{
			Description: fmt.Sprintf("the sum of %d nodes, with %s", n, shape),
			Check:       equals(sumBelow(n)),
			Ours:        []Entry{{Name: "Recurse", Run: func() (uint64, error) { return parallel.Recurse(sumInParallel, root), nil }}},
			Peers:       []Peer{{Name: "plain recursion", Target: 1.5, Run: func() uint64 { return sumPlainly(root) }}},
		}
	}}
}

type node struct {
	value       uint64
	left, right *node
}

// link puts the nodes in the order of a plain recursion's visits, which is the best for it.
func link(nodes []node, onLeft func(int) int) *node {
	if len(nodes) == 0 {
		return nil
	}
	root, rest := &nodes[0], nodes[1:]
	split := onLeft(len(rest))
	root.left, root.right = link(rest[:split], onLeft), link(rest[split:], onLeft)
	return root
}

func sumPlainly(n *node) uint64 {
	switch {
	case n.left != nil && n.right != nil:
		return n.value + sumPlainly(n.left) + sumPlainly(n.right)
	case n.left != nil:
		return n.value + sumPlainly(n.left)
	case n.right != nil:
		return n.value + sumPlainly(n.right)
	}
	return n.value
}

func sumInParallel(r *parallel.Recursion[*node, uint64], n *node) uint64 {
	switch {
	case n.left != nil && n.right != nil:
		r.Fork(n.right)
		return n.value + sumInParallel(r, n.left) + r.Join()
	case n.left != nil:
		return n.value + sumInParallel(r, n.left)
	case n.right != nil:
		return n.value + sumInParallel(r, n.right)
	}
	return n.value
}

package workload

import "github.com/gmp/gmp"

const skynetFanOut = 10

var skynet = Workload{
	Name:     "skynet",
	Size:     1_000_000,
	Describe: describe("a 10-way tree of tasks with %d leaves, summed over unbuffered channels"),
	// Every inner node has at least two children.
	Demand:     func(n int) Demand { return Demand{LiveTasks: 2 * n, Nested: true} },
	Operations: Operations{"task", skynetTasks},
	Want:       sumBelow,
	OnGoroutines: func(n int) uint64 {
		root := make(chan uint64)
		go skynetOnGoroutines(root, 0, n)
		return <-root
	},
	OnGMP: asTask(func(n int) uint64 {
		root := gmp.NewChan[uint64](0)
		gmp.Go(func() { skynetOnGMP(root, 0, n) })
		sum, _ := root.Recv()
		return sum
	}),
	OnPool: func(p Pool, n int) uint64 {
		root := make(chan uint64)
		p.Go(func() { skynetOnPool(p, root, 0, n) })
		return <-root
	},
}

func skynetTasks(leaves int) int {
	if leaves == 1 {
		return 1
	}
	tasks, children := 1, min(leaves, skynetFanOut)
	for i := range children {
		lo, hi := share(leaves, children, i)
		tasks += skynetTasks(hi - lo)
	}
	return tasks
}

func skynetOnGoroutines(parent chan<- uint64, first, leaves int) {
	if leaves == 1 {
		parent <- uint64(first)
		return
	}
	sums, children := make(chan uint64), min(leaves, skynetFanOut)
	for i := range children {
		lo, hi := share(leaves, children, i)
		go skynetOnGoroutines(sums, first+lo, hi-lo)
	}
	var total uint64
	for range children {
		total += <-sums
	}
	parent <- total
}

func skynetOnGMP(parent *gmp.Chan[uint64], first, leaves int) {
	if leaves == 1 {
		parent.Send(uint64(first))
		return
	}
	sums, children := gmp.NewChan[uint64](0), min(leaves, skynetFanOut)
	for i := range children {
		lo, hi := share(leaves, children, i)
		first, leaves := first+lo, hi-lo // Capture as little as a go statement does.
		gmp.Go(func() { skynetOnGMP(sums, first, leaves) })
	}
	var total uint64
	for range children {
		sum, _ := sums.Recv()
		total += sum
	}
	parent.Send(total)
}

func skynetOnPool(p Pool, parent chan<- uint64, first, leaves int) {
	if leaves == 1 {
		parent <- uint64(first)
		return
	}
	sums, children := make(chan uint64), min(leaves, skynetFanOut)
	for i := range children {
		lo, hi := share(leaves, children, i)
		first, leaves := first+lo, hi-lo
		p.Go(func() { skynetOnPool(p, sums, first, leaves) })
	}
	var total uint64
	for range children {
		total += <-sums
	}
	parent <- total
}

package workload

import "github.com/gmp/gmp"

// The feed stands for a library's channel, so it is native and has a goroutine in both versions.
var nativeFeed = Workload{
	Name:       "nativefeed",
	Size:       500_000,
	Describe:   describe("%d selects over two buffered channels, one of them native and fed by a goroutine"),
	Demand:     fixedTasks(2),
	Operations: each("select", 1),
	Want: func(n int) uint64 {
		return sumBelow(n/2) + 2*(sumBelow(n)-sumBelow(n/2))
	},
	OnGoroutines: nativeFeedOnGoroutines,
	OnGMP:        asTask(nativeFeedOnGMP),
}

func feed(from, to int) <-chan uint64 {
	c := make(chan uint64, bufferSize)
	go func() {
		for v := from; v < to; v++ {
			c <- uint64(v)
		}
	}()
	return c
}

func nativeFeedOnGoroutines(n int) (sum uint64) {
	own, fed := feed(0, n/2), feed(n/2, n)
	for range n {
		select {
		case v := <-own:
			sum += 1 * v
		case v := <-fed:
			sum += 2 * v
		}
	}
	return sum
}

func nativeFeedOnGMP(n int) (sum uint64) {
	own, fed := gmp.NewChan[uint64](bufferSize), feed(n/2, n)
	gmp.Go(func() {
		for v := range n / 2 {
			own.Send(uint64(v))
		}
	})
	var received uint64
	ways := []gmp.Case{own.RecvCase(&received, nil), gmp.RecvCase(fed, &received, nil)}
	for range n {
		way := gmp.Select(ways...)
		sum += uint64(way+1) * received
	}
	return sum
}

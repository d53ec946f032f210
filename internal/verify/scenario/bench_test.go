package scenario

import (
	"testing"

	"github.com/gmp/gmp"
)

// These time single operations, for use with a profiler. `gmp bench` compares
// whole workloads with goroutines.

func benchmark(b *testing.B, f func()) {
	b.ReportAllocs()
	run(b, newRuntime(b, gmp.Config{}), f)
}

func BenchmarkRoundTrip(b *testing.B) {
	benchmark(b, func() {
		ping, pong := gmp.NewChan[int](0), gmp.NewChan[int](0)
		n := b.N
		gmp.Go(func() {
			for range n {
				v, _ := ping.Recv()
				pong.Send(v + 1)
			}
		})
		v := 0
		for range n {
			ping.Send(v)
			v, _ = pong.Recv()
		}
		if v != n {
			b.Errorf("counted %d of %d", v, n)
		}
	})
}

func BenchmarkCheckpoint(b *testing.B) {
	benchmark(b, func() {
		for range b.N {
			gmp.Checkpoint()
		}
	})
}

func BenchmarkJoin(b *testing.B) {
	benchmark(b, func() {
		for range b.N {
			gmp.Join(func() {}, func() {})
		}
	})
}

func BenchmarkLockUnlock(b *testing.B) {
	benchmark(b, func() {
		var mu gmp.Mutex
		for range b.N {
			mu.Lock()
			mu.Unlock() //lint:ignore SA2001 the lock itself is what is measured
		}
	})
}

func BenchmarkSelectReady(b *testing.B) {
	benchmark(b, func() {
		ch, idle := gmp.NewChan[int](1), gmp.NewChan[int](0)
		send, recv, never := ch.SendCase(new(int)), ch.RecvCase(nil, nil), idle.RecvCase(nil, nil)
		for range b.N {
			gmp.Select(send, recv, never)
		}
	})
}

func BenchmarkSelectRoundTrip(b *testing.B) {
	selectRoundTrip(b, gmp.NewChan[int](0).RecvCase(nil, nil))
}

func BenchmarkMixedRoundTrip(b *testing.B) {
	selectRoundTrip(b, gmp.RecvCase(make(chan int), nil, nil))
}

func selectRoundTrip(b *testing.B, never gmp.Case) {
	benchmark(b, func() {
		ping, pong := gmp.NewChan[int](0), gmp.NewChan[int](0)
		n := b.N
		play := func(first, second gmp.Case) {
			for range n {
				gmp.Select(first, never)
				gmp.Select(second, never)
			}
		}
		gmp.Go(func() { play(ping.RecvCase(nil, nil), pong.SendCase(new(int))) })
		play(ping.SendCase(new(int)), pong.RecvCase(nil, nil))
	})
}

func BenchmarkNativeReady(b *testing.B) {
	benchmark(b, func() {
		c := make(chan int, 1)
		for range b.N {
			gmp.Send(c, 1)
			gmp.Recv(c)
		}
	})
}

func BenchmarkNativeRoundTrip(b *testing.B) {
	benchmark(b, func() {
		ping, pong := make(chan int), make(chan int)
		n := b.N
		gmp.Go(func() {
			for range n {
				gmp.Recv(ping)
				gmp.Send(pong, 1)
			}
		})
		for range n {
			gmp.Send(ping, 1)
			gmp.Recv(pong)
		}
	})
}

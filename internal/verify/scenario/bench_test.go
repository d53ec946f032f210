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

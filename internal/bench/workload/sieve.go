package workload

import (
	"fmt"
	"slices"

	"github.com/gmp/gmp"
)

// The size is the bound on the primes, so 100,000 is the published experiment in docs/policies.md.
var sieve = Workload{
	Name: "sieve",
	Size: 17_390, // The 2,000th prime is 17,389.
	Describe: func(n int) string {
		return fmt.Sprintf("the %d primes below %d, a filter task for each, unbuffered", len(primesBelow(n)), n)
	},
	Demand:     func(n int) Demand { return Demand{LiveTasks: len(primesBelow(n)) + 2} },
	Operations: Operations{"message", sieveMessages},
	Want: func(n int) (checksum uint64) {
		for _, prime := range primesBelow(n) {
			checksum = fold(checksum, uint64(prime))
		}
		return checksum
	},
	OnGoroutines: sieveOnGoroutines,
	OnGMP:        asTask(sieveOnGMP),
}

// primesBelow is the sieve of Eratosthenes.
func primesBelow(n int) (primes []int) {
	composite := make([]bool, n)
	for i := 2; i < n; i++ {
		if composite[i] {
			continue
		}
		primes = append(primes, i)
		for factor := i; factor <= (n-1)/i; factor++ {
			composite[i*factor] = true
		}
	}
	return primes
}

// sieveMessages counts the sends. Each number is sent once, and again by each filter that it passes.
func sieveMessages(n int) (sends int) {
	primes := primesBelow(n)
	for i := 2; i < n; i++ {
		sends += 1 + slices.IndexFunc(primes, func(prime int) bool { return i%prime == 0 })
	}
	return sends
}

func sieveOnGoroutines(n int) (checksum uint64) {
	numbers := make(chan int)
	go func() {
		for i := 2; i < n; i++ {
			numbers <- i
		}
		close(numbers)
	}()
	for last := numbers; ; {
		prime, ok := <-last
		if !ok {
			return checksum
		}
		checksum = fold(checksum, uint64(prime))
		in, out := last, make(chan int)
		go func() {
			for i, ok := <-in; ok; i, ok = <-in {
				if i%prime != 0 {
					out <- i
				}
			}
			close(out)
		}()
		last = out
	}
}

func sieveOnGMP(n int) (checksum uint64) {
	numbers := gmp.NewChan[int](0)
	gmp.Go(func() {
		for i := 2; i < n; i++ {
			numbers.Send(i)
		}
		numbers.Close()
	})
	for last := numbers; ; {
		prime, ok := last.Recv()
		if !ok {
			return checksum
		}
		checksum = fold(checksum, uint64(prime))
		in, out := last, gmp.NewChan[int](0)
		gmp.Go(func() {
			for i, ok := in.Recv(); ok; i, ok = in.Recv() {
				if i%prime != 0 {
					out.Send(i)
				}
			}
			out.Close()
		})
		last = out
	}
}

// Command speed runs one ordinary Go workload, and prints its result and its time.
package main

import (
	"context"
	"fmt"
	"os"
	"sort"
	"sync"
	"time"
)

var workloads = map[string]func() int{
	"ping-pong": pingPong, "sieve": sieve, "spawn": spawn, "skynet": func() int { return skynet(0, 1_000_000) },
	"buffered": buffered, "select": selects, "timeout": timeouts, "mutex": mutex, "arithmetic": arithmetic, "sort": sorting,
}

func main() {
	start := time.Now()
	result := workloads[os.Args[1]]()
	fmt.Println(result, time.Since(start).Nanoseconds())
}

func pingPong() (n int) {
	ping, pong := make(chan int), make(chan int)
	go func() {
		for v := range ping {
			pong <- v + 1
		}
	}()
	for range 500_000 {
		ping <- n
		n = <-pong
	}
	return n
}

func sieve() (prime int) {
	c := make(chan int)
	go func(out chan<- int) {
		for i := 2; ; i++ {
			out <- i
		}
	}(c)
	for range 1500 {
		prime = <-c
		out := make(chan int)
		go func(in <-chan int, prime int) {
			for v := range in {
				if v%prime != 0 {
					out <- v
				}
			}
		}(c, prime)
		c = out
	}
	return prime
}

func spawn() (sum int) {
	var wg sync.WaitGroup
	results := make([]int, 1000)
	for range 500 {
		for i := range results {
			wg.Go(func() { results[i] += i })
		}
		wg.Wait()
	}
	return results[999]
}

func skynet(first, size int) (sum int) {
	if size == 1 {
		return first
	}
	c := make(chan int, 10)
	for i := range 10 {
		go func() { c <- skynet(first+i*size/10, size/10) }()
	}
	for range 10 {
		sum += <-c
	}
	return sum
}

func buffered() (sum int) {
	c := make(chan int, 128)
	go func() {
		for i := range 3_000_000 {
			c <- i
		}
		close(c)
	}()
	for v := range c {
		sum += v
	}
	return sum
}

func selects() (sum int) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	a, b := make(chan int), make(chan int)
	for _, c := range []chan int{a, b} {
		go func() {
			for {
				select {
				case c <- 1:
				case <-ctx.Done():
					return
				}
			}
		}()
	}
	for range 400_000 {
		select {
		case v := <-a:
			sum += v
		case v := <-b:
			sum += v
		}
	}
	return sum
}

func timeouts() (sum int) {
	c := make(chan int)
	go func() {
		for {
			c <- 1
		}
	}()
	for range 300_000 {
		select {
		case v := <-c:
			sum += v
		case <-time.After(time.Minute):
		}
	}
	return sum
}

func mutex() (n int) {
	var mu sync.Mutex
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			for range 1_000_000 {
				mu.Lock()
				n++
				mu.Unlock()
			}
		})
	}
	wg.Wait()
	return n
}

func arithmetic() int {
	const n = 500
	a, b, c := make([]int, n*n), make([]int, n*n), make([]int, n*n)
	for i := range a {
		a[i], b[i] = i%7, i%5
	}
	for i := 0; i < n; i++ {
		for k := 0; k < n; k++ {
			for j := 0; j < n; j++ {
				c[i*n+j] += a[i*n+k] * b[k*n+j]
			}
		}
	}
	return c[n*n-1]
}

func sorting() int {
	values := make([]int, 1_000_000)
	for i := range values {
		values[i] = i * 7919 % 1_000_003
	}
	sort.Slice(values, func(i, j int) bool { return values[i] < values[j] })
	return values[len(values)/2]
}

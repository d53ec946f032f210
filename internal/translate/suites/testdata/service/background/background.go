// Package background keeps every core busy.
package background

import (
	"log"
	"runtime"
	"sync"
	"time"
)

// Start repeats job for ever. rate waits for each goroutine to have done it once, and returns
// the jobs a second, by those that have ended.
func Start(job func() error) (rate func() float64) {
	var mu sync.Mutex
	var first sync.WaitGroup
	rates := make([]float64, runtime.GOMAXPROCS(0))
	first.Add(len(rates))
	for i := range rates {
		go func() {
			for start, done := time.Now(), 1.0; ; done++ {
				if err := job(); err != nil {
					log.Fatal(err)
				}
				mu.Lock()
				rates[i] = done / time.Since(start).Seconds()
				if mu.Unlock(); done == 1 {
					first.Done()
				}
			}
		}()
	}
	return func() (sum float64) {
		first.Wait()
		mu.Lock()
		defer mu.Unlock()
		for _, r := range rates {
			sum += r
		}
		return sum
	}
}

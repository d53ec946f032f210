//go:build (amd64 || arm64) && !purego

package engine

import (
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
)

// A probe is a goroutine that waits in one of the ways that user code does.
type probe struct {
	way    int
	g      unsafe.Pointer
	record [searched]uint8 // as seen while it waited
}

// observeWaits narrows the candidates for the status word to those that show a
// waiting goroutine. It also finds the wait reason, a byte that differs from
// one way of waiting to the next, and the set of values that it took. Those
// tell a blocked task from one that is only assisting the collector.
func observeWaits(status []uintptr) (_, reason []uintptr, ordinary uint64) {
	ways, release := waysToWait()
	probes := make([]probe, 2*len(ways)) // twins, to rule out coincidence
	var started, ended sync.WaitGroup
	started.Add(len(probes))
	for i := range probes {
		p := &probes[i]
		p.way = i / 2
		ended.Go(func() {
			p.g = getg()
			time.Sleep(time.Nanosecond) // allocates the goroutine's timer
			started.Done()
			atDepth(i%2, ways[p.way])
		})
	}
	defer ended.Wait()
	defer release()
	started.Wait()

	for i := range probes {
		status = probes[i].observe(status)
	}
	reason = keep(offsets(1), func(offset uintptr) bool { return reasonsAt(probes, offset) != 0 })
	if len(reason) == 1 {
		ordinary = reasonsAt(probes, reason[0])
	}
	return status, reason, ordinary
}

// observe copies p's record once it waits, and returns the offsets that say so.
func (p *probe) observe(status []uintptr) []uintptr {
	isWaiting := func(offset uintptr) bool { return statusAt(p.g, offset) == waiting }
	for deadline := time.Now().Add(10 * time.Second); len(status) > 0 && time.Now().Before(deadline); {
		if agree := keep(status, isWaiting); len(agree) > 0 {
			for offset := range p.record {
				p.record[offset] = byteAt(p.g, uintptr(offset))
			}
			return agree
		}
		runtime.Gosched()
	}
	return nil
}

// reasonsAt returns the set of values at offset, or 0 unless they are small,
// equal for twins, and different otherwise.
func reasonsAt(probes []probe, offset uintptr) (set uint64) {
	for i := 0; i < len(probes); i += 2 {
		value := probes[i].record[offset]
		if value == 0 || value >= 64 || set>>value&1 != 0 || value != probes[i+1].record[offset] {
			return 0
		}
		set |= 1 << value
	}
	return set
}

// atDepth makes twins differ in their saved stack pointers.
//
//go:noinline
func atDepth(n int, f func()) {
	if n > 0 {
		atDepth(n-1, f)
		return
	}
	f()
}

// waysToWait returns functions that block until release is called. They must not
// allocate, or they could be seen waiting for the collector instead.
func waysToWait() (ways []func(), release func()) {
	var (
		done, never = make(chan struct{}), make(chan struct{})
		sink        = make(chan struct{})
		mu, condMu  sync.Mutex
		rw          sync.RWMutex
		read        [2]sync.RWMutex // one for each twin, or the second would wait for the first
		writer      atomic.Int32
		cond        = sync.NewCond(&condMu)
		wg          sync.WaitGroup
		released    atomic.Bool
	)
	mu.Lock()
	rw.Lock()
	read[0].RLock()
	read[1].RLock()
	wg.Add(1)
	ways = []func(){
		func() { <-done },
		func() { sink <- struct{}{} },
		func() {
			select {
			case <-done:
			case <-never:
			}
		},
		func() {
			for !released.Load() {
				time.Sleep(100 * time.Microsecond)
			}
		},
		func() { mu.Lock(); defer mu.Unlock() },
		func() { rw.RLock(); defer rw.RUnlock() },
		func() {
			condMu.Lock()
			defer condMu.Unlock()
			for !released.Load() {
				cond.Wait()
			}
		},
		wg.Wait,
		func() { read[writer.Add(1)-1].Lock() },
	}
	// A pipe waits in Go's poller, as a socket does, where it accepts a deadline.
	// Each twin has its own, because readers of one file queue on a lock.
	pipes := make(chan *os.File, 2)
	var writers []*os.File
	for range cap(pipes) {
		if r, w, err := os.Pipe(); err == nil {
			writers = append(writers, w)
			if r.SetReadDeadline(time.Time{}) == nil {
				pipes <- r
			} else {
				r.Close()
			}
		}
	}
	close(pipes)
	if len(pipes) == cap(pipes) {
		buffer := make([]byte, 1) // nothing is ever read into it
		ways = append(ways, func() {
			r := <-pipes
			defer r.Close()
			r.Read(buffer)
		})
	}
	return ways, func() {
		released.Store(true)
		close(done)
		<-sink
		<-sink
		mu.Unlock()
		rw.Unlock()
		read[0].RUnlock()
		read[1].RUnlock()
		condMu.Lock()
		cond.Broadcast()
		condMu.Unlock()
		wg.Done()
		for _, w := range writers {
			w.Close()
		}
	}
}

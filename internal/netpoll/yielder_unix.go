//go:build unix

package netpoll

import (
	"os"
	"runtime"
	"syscall"

	"github.com/gmp/gmp/internal/sched/atomics"
)

// Yielders let busy goroutines give way to those that wait for I/O.
//
// While every thread is busy, Go looks at the network only every 10 ms, and
// Gosched does not help, since a runnable goroutine comes before a poll. But a
// goroutine that waits for a pipe that it has just written to leaves its thread
// with nothing to run. Go polls, and finds it along with everything else.
//
// The zero value is ready, and safe for concurrent use. Pipes are opened as yields
// overlap, and held until Close.
type Yielders struct{ pipes [maxPipes]pipe }

// maxPipes bounds the descriptors, at two each. With that many yields under way, Go is
// about to poll in any case.
const maxPipes = 8

type pipe struct {
	mu      atomics.NativeMutex
	r, w    *os.File
	conn    syscall.RawConn
	step    func(fd uintptr) bool
	written bool
	token   [1]byte
}

// Yield waits for one pass of Go's poller, and for the goroutines that it finds. If every
// pipe is in use, or the process is out of descriptors, it is only Gosched.
func (ys *Yielders) Yield() {
	for i := range ys.pipes {
		if y := &ys.pipes[i]; y.mu.TryLock() {
			if y.conn != nil || y.open() {
				y.conn.Read(y.step)
			}
			y.mu.Unlock()
			break
		}
	}
	runtime.Gosched() // the poll may have put us first
}

func (y *pipe) open() bool {
	r, w, err := os.Pipe()
	if err != nil {
		return false
	}
	y.r, y.w, y.step = r, w, y.writeThenRead
	y.conn, err = r.SyscallConn()
	return err == nil
}

// writeThenRead is called before the wait and after it. The write cannot come
// sooner, because RawConn.Read begins by forgetting any earlier readiness.
func (y *pipe) writeThenRead(fd uintptr) (done bool) {
	if y.written {
		syscall.Read(int(fd), y.token[:])
		y.written = false
		return true
	}
	_, err := y.w.Write(y.token[:])
	y.written = err == nil
	return !y.written
}

// Close releases the descriptors. No Yield may be under way.
func (ys *Yielders) Close() {
	for i := range ys.pipes {
		if y := &ys.pipes[i]; y.r != nil {
			y.r.Close()
			y.w.Close()
		}
	}
	*ys = Yielders{}
}

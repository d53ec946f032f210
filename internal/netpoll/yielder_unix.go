//go:build unix

package netpoll

import (
	"os"
	"runtime"
	"syscall"
)

// A Yielder lets a busy goroutine give way to those that wait for I/O.
//
// While every thread is busy, Go looks at the network only every 10 ms, and
// Gosched does not help, since a runnable goroutine comes before a poll. But a
// goroutine that waits for a pipe that it has just written to leaves its thread
// with nothing to run. Go polls, and finds it along with everything else.
//
// The zero value is ready. It holds two descriptors from first use until Close.
type Yielder struct {
	r, w    *os.File
	conn    syscall.RawConn
	step    func(fd uintptr) bool
	written bool
	token   [1]byte
}

// Yield waits for one pass of Go's poller, and for the goroutines that it finds.
// If the process is out of descriptors, it is only Gosched.
func (y *Yielder) Yield() {
	if y.conn != nil || y.open() {
		y.conn.Read(y.step)
	}
	runtime.Gosched() // the poll may have put us first
}

func (y *Yielder) open() bool {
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
func (y *Yielder) writeThenRead(fd uintptr) (done bool) {
	if y.written {
		syscall.Read(int(fd), y.token[:])
		y.written = false
		return true
	}
	_, err := y.w.Write(y.token[:])
	y.written = err == nil
	return !y.written
}

// Close releases the descriptors.
func (y *Yielder) Close() {
	if y.r != nil {
		y.r.Close()
		y.w.Close()
	}
	*y = Yielder{}
}

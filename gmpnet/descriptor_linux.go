package gmpnet

import (
	"errors"
	"io"
	"os"
	"syscall"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/timers"
	"github.com/gmp/gmp/internal/socket"
)

// A descriptor is a non-blocking socket. Whoever uses its number holds one of its
// locks, and close takes them all, so no call can reach the number's next owner.
type descriptor struct {
	socket socket.Socket
	sides  [2]gmp.Mutex
	open   gmp.RWMutex // read-locked by calls that use neither side; close keeps it

	tcp     bool
	drained bool // the last read emptied a TCP socket; guarded by sides[Reading]
}

// maxTransfer is below the kernel's own limit, which would pass for a short read.
const maxTransfer = 1 << 30

func newDescriptor(number int, tcp bool) *descriptor {
	d := &descriptor{tcp: tcp}
	d.socket.Init(number)
	return d
}

// duplicate returns a second descriptor for a socket of package net's.
func duplicate(socket syscall.Conn, tcp bool) (d *descriptor, err error) {
	raw, err := socket.SyscallConn()
	if err != nil {
		return nil, err
	}
	closed := raw.Control(func(original uintptr) {
		// File.Fd may have made it blocking.
		if err = os.NewSyscallError("fcntl", syscall.SetNonblock(int(original), true)); err != nil {
			return
		}
		if number, _, errno := syscall.Syscall(syscall.SYS_FCNTL, original, syscall.F_DUPFD_CLOEXEC, 0); errno != 0 {
			err = os.NewSyscallError("fcntl", errno)
		} else {
			d = newDescriptor(int(number), tcp)
		}
	})
	if closed != nil {
		return nil, errors.Unwrap(closed)
	}
	return d, err
}

// Read and write keep their frames small, and so have no defer: that way a task
// which does little else never outgrows its first stack.

func (d *descriptor) read(p []byte) (n int, err error) {
	t := sched.Enter(sched.OpRead, &d.socket.Object)
	d.sides[socket.Reading].Lock()
	drained := d.drained
	d.drained = false
	quiet, err := d.socket.Begin(t, socket.Reading)
	if len(p) == 0 && err != sched.ErrClosed {
		err = nil
	} else if err == nil {
		for blocked := drained && quiet; ; { // then a read would only say EAGAIN
			if blocked {
				err = d.socket.Wait(t, socket.Reading)
			}
			if n, blocked, err = d.tryRead(p, err); !blocked {
				break
			}
		}
	}
	d.sides[socket.Reading].Unlock()
	return n, err
}

// tryRead follows a wait that ended with waitErr. It reads even after a timeout,
// since the poller may be behind.
func (d *descriptor) tryRead(p []byte, waitErr error) (n int, blocked bool, err error) {
	if waitErr == sched.ErrClosed {
		return 0, false, waitErr
	}
	p = p[:min(len(p), maxTransfer)]
	for {
		switch n, errno := receive(d.socket.FD(), p); {
		case errno == nil && n == 0:
			return 0, false, io.EOF
		case errno == nil:
			// A Unix socket also stops short at a message that carries descriptors.
			d.drained = d.tcp && n < len(p)
			return n, false, nil
		case errno == syscall.EAGAIN:
			return 0, waitErr == nil, waitErr
		case errno != syscall.EINTR:
			return 0, false, os.NewSyscallError("read", errno)
		}
	}
}

func (d *descriptor) write(p []byte) (written int, err error) {
	t := sched.Enter(sched.OpWrite, &d.socket.Object)
	d.sides[socket.Writing].Lock()
	for _, err = d.socket.Begin(t, socket.Writing); err == nil; {
		n, errno := send(d.socket.FD(), p[written:])
		if errno == nil {
			if written += n; written == len(p) {
				break
			}
		}
		err = d.awaitRoom(t, errno)
	}
	d.sides[socket.Writing].Unlock()
	return written, err
}

// awaitRoom follows a write that was short, or failed with errno.
func (d *descriptor) awaitRoom(t *sched.Task, errno error) error {
	switch errno {
	case nil, syscall.EINTR:
		sched.Enter(sched.OpWrite, &d.socket.Object) // a fast reader could keep this going for long
		_, err := d.socket.Begin(t, socket.Writing)
		return err
	case syscall.EAGAIN:
		return d.socket.Wait(t, socket.Writing)
	}
	return os.NewSyscallError("write", errno)
}

// retry calls try until it is done, and waits for the side between calls.
func (d *descriptor) retry(side socket.Side, try func(number uintptr) (done bool)) error {
	t := sched.Enter(side.Op(), &d.socket.Object)
	d.sides[side].Lock()
	defer d.sides[side].Unlock()
	if side == socket.Reading {
		d.drained = false
	}
	_, err := d.socket.Begin(t, side)
	for err == nil && !try(uintptr(d.socket.FD())) {
		err = d.socket.Wait(t, side)
	}
	return err
}

// control calls f while the number is certain to be d's.
func (d *descriptor) control(f func(number uintptr)) error {
	if !d.open.TryRLock() {
		return sched.ErrClosed
	}
	defer d.open.RUnlock()
	f(uintptr(d.socket.FD()))
	return nil
}

func (d *descriptor) shutdown(how int) (err error) {
	if closed := d.control(func(number uintptr) { err = syscall.Shutdown(int(number), how) }); closed != nil {
		return closed
	}
	return os.NewSyscallError("shutdown", err)
}

func (d *descriptor) setDeadline(deadline time.Time, sides ...socket.Side) (err error) {
	t := sched.Enter(sched.OpTimer, &d.socket.Object)
	when := int64(timers.Never)
	if !deadline.IsZero() {
		left := max(time.Until(deadline), 0)
		when = timers.After(t.Now(), int64(left))
	}
	for _, side := range sides {
		err = d.socket.SetDeadline(t, side, when)
	}
	return err
}

// close ends the calls in flight, and waits for them.
func (d *descriptor) close() error {
	if err := d.socket.Close(sched.Enter(sched.OpClose, &d.socket.Object)); err != nil {
		return err
	}
	d.open.Lock()
	for side := range d.sides {
		d.sides[side].Lock()
		d.sides[side].Unlock() //lint:ignore SA2001 whoever locks it next finds the socket closed
	}
	return os.NewSyscallError("close", syscall.Close(d.socket.FD()))
}

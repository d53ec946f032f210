package netpoll

import (
	"encoding/binary"
	"os"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"github.com/gmp/gmp/internal/sched/atomics"
)

// A Poller is an epoll instance. It is safe for concurrent use, except that Close
// must not overlap Wait.
type Poller[T any] struct {
	epoll, wakeUp int
	woken         atomics.Bool // wakeUp has been written to, or is about to be
	watched       atomics.Int32

	control sync.RWMutex // held for writing only to close
	closed  bool

	mu    atomics.SpinLock
	table table[T]
}

const edgeTriggered = 1 << 31 // syscall.EPOLLET is negative

// New opens a poller, which holds two descriptors until Close.
func New[T any]() (*Poller[T], error) {
	epoll, err := syscall.EpollCreate1(syscall.EPOLL_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("epoll_create1", err)
	}
	wakeUp, _, errno := syscall.RawSyscall(syscall.SYS_EVENTFD2, 0, syscall.O_CLOEXEC|syscall.O_NONBLOCK, 0)
	if errno != 0 {
		syscall.Close(epoll)
		return nil, os.NewSyscallError("eventfd2", errno)
	}
	p := &Poller[T]{epoll: epoll, wakeUp: int(wakeUp)}
	// Level-triggered, so that a poll that does not wait cannot use up a Wake.
	if err := p.ctl(syscall.EPOLL_CTL_ADD, p.wakeUp, syscall.EPOLLIN, Token{}); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func (p *Poller[T]) ctl(op, fd int, events uint32, token Token) error {
	event := syscall.EpollEvent{Events: events, Fd: token.slot, Pad: token.generation}
	return os.NewSyscallError("epoll_ctl", syscall.EpollCtl(p.epoll, op, fd, &event))
}

// Watch sets the conditions for which fd is reported, with v, each time that they
// become true, and at once if they are. token is the result of the last call for
// fd. With no conditions, it ends the registration.
func (p *Poller[T]) Watch(fd int, token Token, want Readiness, v T) (Token, error) {
	p.control.RLock()
	defer p.control.RUnlock()
	if p.closed {
		return Token{}, os.ErrClosed
	}
	events := uint32(edgeTriggered)
	if want&Readable != 0 {
		events |= syscall.EPOLLIN | syscall.EPOLLRDHUP | syscall.EPOLLPRI
	}
	if want&Writable != 0 {
		events |= syscall.EPOLLOUT
	}
	switch {
	case want == 0:
		p.forget(token)
		return Token{}, p.ctl(syscall.EPOLL_CTL_DEL, fd, 0, token)
	case token != Token{}:
		return token, p.ctl(syscall.EPOLL_CTL_MOD, fd, events, token)
	}
	p.mu.Lock()
	token = p.table.add(v)
	p.mu.Unlock()
	p.watched.Add(1)
	if err := p.ctl(syscall.EPOLL_CTL_ADD, fd, events, token); err != nil {
		p.forget(token)
		return Token{}, err
	}
	return token, nil
}

func (p *Poller[T]) forget(token Token) {
	p.mu.Lock()
	p.table.remove(token)
	p.mu.Unlock()
	p.watched.Add(-1)
}

// Watched returns the number of registrations.
func (p *Poller[T]) Watched() int { return int(p.watched.Load()) }

// A Batch is the space for one call of Wait at a time.
type Batch[T any] struct {
	raw    [128]syscall.EpollEvent
	events []Event[T]
}

// Poll returns the events that are pending. The caller should clear the result
// after use.
func (p *Poller[T]) Poll(b *Batch[T]) []Event[T] {
	// It cannot block, so Go's scheduler need not hear of it.
	n, _, errno := syscall.RawSyscall6(syscall.SYS_EPOLL_PWAIT, uintptr(p.epoll), uintptr(unsafe.Pointer(&b.raw)), uintptr(len(b.raw)), 0, 0, 0)
	if errno != 0 || n == 0 {
		return nil
	}
	b.events, _ = p.decode(b.raw[:n], b.events[:0])
	return b.events
}

// Wait is Poll, but waits for an event for up to timeout, rounded up to a
// millisecond. It can return none early. Only one call at a time may wait.
func (p *Poller[T]) Wait(timeout time.Duration, b *Batch[T]) []Event[T] {
	milliseconds := (min(max(timeout, 0), 24*time.Hour) + time.Millisecond - 1) / time.Millisecond
	n, err := syscall.EpollWait(p.epoll, b.raw[:], int(milliseconds))
	if err != nil && err != syscall.EINTR {
		panic("gmp: " + os.NewSyscallError("epoll_wait", err).Error())
	}
	if n <= 0 {
		return nil
	}
	events, woken := p.decode(b.raw[:n], b.events[:0])
	if b.events = events; woken {
		var count [8]byte
		syscall.Read(p.wakeUp, count[:])
		p.woken.Store(false)
	}
	return events
}

func (p *Poller[T]) decode(raw []syscall.EpollEvent, events []Event[T]) (_ []Event[T], woken bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, e := range raw {
		token := Token{e.Fd, e.Pad}
		if token == (Token{}) {
			woken = true
		} else if v, ok := p.table.get(token); ok {
			events = append(events, Event[T]{v, readiness(e.Events)})
		}
	}
	return events, woken
}

func readiness(events uint32) (r Readiness) {
	if events&syscall.EPOLLIN != 0 {
		r |= Readable
	}
	if events&syscall.EPOLLOUT != 0 {
		r |= Writable
	}
	if events&(syscall.EPOLLRDHUP|syscall.EPOLLPRI) != 0 {
		r |= Readable | Unusual
	}
	if events&(syscall.EPOLLHUP|syscall.EPOLLERR) != 0 {
		r |= Readable | Writable | Unusual
	}
	return r
}

// Wake makes the Wait in progress return, or else the next that would wait.
func (p *Poller[T]) Wake() {
	if p.woken.Swap(true) {
		return
	}
	p.control.RLock()
	defer p.control.RUnlock()
	if !p.closed {
		var one [8]byte
		binary.NativeEndian.PutUint64(one[:], 1)
		syscall.Write(p.wakeUp, one[:])
	}
}

// Close ends every registration.
func (p *Poller[T]) Close() {
	p.control.Lock()
	defer p.control.Unlock()
	p.closed, p.table = true, table[T]{}
	syscall.Close(p.wakeUp)
	syscall.Close(p.epoll)
}

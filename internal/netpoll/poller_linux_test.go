package netpoll

import (
	"os"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"
)

func newPoller(t *testing.T) *Poller[string] {
	p, err := New[string]()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return p
}

// watchedPair registers one end of a socket pair, and writes to the other.
func watchedPair(t *testing.T, p *Poller[string], name string) (fds [2]int, token Token) {
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_NONBLOCK, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { syscall.Close(fds[1]) })
	if token, err = p.Watch(fds[0], Token{}, Readable, name); err != nil {
		t.Fatal(err)
	}
	syscall.Write(fds[1], []byte("x"))
	return fds, token
}

func TestEventsAreEdges(t *testing.T) {
	p, b := newPoller(t), new(Batch[string])
	fds, _ := watchedPair(t, p, "a")
	defer syscall.Close(fds[0])
	expect := func(want ...Event[string]) {
		t.Helper()
		if got := p.Poll(b); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
	expect(Event[string]{"a", Readable})
	expect()
	syscall.Shutdown(fds[1], syscall.SHUT_WR)
	expect(Event[string]{"a", Readable | Unusual})
}

func TestEventInFlightIsDroppedWhenItsDescriptorIsReused(t *testing.T) {
	p := newPoller(t)
	old, token := watchedPair(t, p, "old")
	raw := make([]syscall.EpollEvent, 4)
	if n, err := syscall.EpollWait(p.epoll, raw, 0); n != 1 {
		t.Fatal(n, err)
	}
	p.Watch(old[0], token, 0, "")
	syscall.Close(old[0])
	fresh, next := watchedPair(t, p, "new")
	defer syscall.Close(fresh[0])
	if fresh[0] != old[0] || next.slot != token.slot {
		t.Fatalf("descriptor %d and slot %d were not reused", old[0], token.slot)
	}
	if events, _ := p.decode(raw[:1], nil); len(events) != 0 {
		t.Errorf("the stale event became %v", events)
	}
}

func TestInterruptOutlastsAPollThatDoesNotWait(t *testing.T) {
	p, b := newPoller(t), new(Batch[string])
	for range 3 {
		p.Wake()
		p.Poll(b)
		p.Wait(time.Hour, b)
	}
}

func TestYieldRunsGoroutinesThatWaitForIO(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	defer w.Close()
	var y Yielders
	defer y.Close()
	served := 0
	for range 100 {
		read := make(chan struct{}, 1)
		go func() { r.Read(make([]byte, 1)); read <- struct{}{} }()
		runtime.Gosched() // so that it waits in the poller
		w.Write([]byte{0})
		y.Yield()
		served += len(read)
		<-read
	}
	if served < 50 { // with Gosched alone it is about none
		t.Errorf("the reader ran during %d of 100 yields", served)
	}
}

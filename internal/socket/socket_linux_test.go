package socket

import (
	"os"
	"runtime"
	"testing"

	"github.com/gmp/gmp/internal/netpoll"
	"github.com/gmp/gmp/internal/sched"
)

// parkedReader returns a Socket that only the test makes ready, and the result of a wait on it.
func parkedReader(t *testing.T) (*Socket, <-chan error) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	s, result := new(Socket), make(chan error)
	s.Init(int(r.Fd()))
	t.Cleanup(func() {
		s.Close(nil)
		r.Close()
		w.Close()
	})
	go func() { result <- s.Wait(nil, Reading) }()
	for parked := false; !parked; runtime.Gosched() {
		s.Lock()
		parked = s.sides[Reading].waiter != nil
		s.Unlock()
	}
	return s, result
}

func TestWhatEndedTheWaitDecidesItsResult(t *testing.T) {
	var outside *sched.Task
	t.Run("ready, and then late", func(t *testing.T) {
		s, result := parkedReader(t)
		woken := s.Notify(netpoll.Readable)[Reading]
		s.SetDeadline(outside, Reading, 0)
		outside.Ready(woken)
		if err := <-result; err != nil {
			t.Error(err)
		}
	})
	t.Run("ready, and then closed", func(t *testing.T) {
		s, result := parkedReader(t)
		woken := s.Notify(netpoll.Readable)[Reading]
		s.Close(outside)
		outside.Ready(woken)
		if err := <-result; err != sched.ErrClosed {
			t.Error(err)
		}
	})
	t.Run("late, and then ready", func(t *testing.T) {
		s, result := parkedReader(t)
		s.SetDeadline(outside, Reading, 0)
		s.Notify(netpoll.Readable)
		if err := <-result; err != os.ErrDeadlineExceeded {
			t.Error(err)
		}
	})
}

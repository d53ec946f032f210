package wait

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/timers"
)

// A script is a Case that is never ready until it has been enqueued.
type script struct {
	object    sched.Object
	deadline  int64
	wakes     bool    // it wins as soon as it is enqueued
	collected Verdict // what Collect says then
	calls     []string
}

// note records a call, in capitals if the object is locked.
func (s *script) note(call string) {
	if s.object.TryLock() {
		s.object.Unlock()
	} else {
		call = strings.ToUpper(call)
	}
	s.calls = append(s.calls, call)
}

func (s *script) Object() *sched.Object { return &s.object }
func (s *script) Dequeue(*Slot)         { s.note("dequeue") }

func (s *script) Try(*sched.Task) (Verdict, *sched.Task) {
	if s.note("try"); slices.Contains(s.calls, "ENQUEUE") {
		return Done, nil
	}
	return NotYet, nil
}

func (s *script) Enqueue(slot *Slot) int64 {
	s.note("enqueue")
	if w := In[int](slot); s.wakes && w.Claim() {
		sched.Current().Ready(w.Task)
	}
	return s.deadline
}

func (s *script) Collect(*Slot) Verdict {
	s.note("collect")
	return s.collected
}

func guest(t *testing.T) *sched.Task {
	task := sched.Current().OrGuest()
	t.Cleanup(task.Release)
	return task
}

func TestSelectKeepsTheContractOfCase(t *testing.T) {
	for _, test := range []struct {
		name    string
		c       *script
		block   bool
		verdict Verdict
		calls   string
	}{
		{"polling", &script{}, false, NotYet, "TRY"},
		{"woken", &script{deadline: timers.Never, wakes: true, collected: Broken}, true, Broken, "TRY ENQUEUE collect"},
		{"woken in vain", &script{deadline: timers.Never, wakes: true}, true, Done, "TRY ENQUEUE collect TRY"},
		{"timed out", &script{deadline: 0}, true, Done, "TRY ENQUEUE DEQUEUE TRY"},
	} {
		s := Begin(guest(t))
		s.Add(nil)
		s.Add(test.c)
		chosen, verdict := s.Run(sched.OpSelect, test.block)
		if calls := strings.Join(test.c.calls, " "); verdict != test.verdict || calls != test.calls || verdict != NotYet && chosen != 1 {
			t.Errorf("%s: case %d, verdict %d after %q, want %d after %q", test.name, chosen, verdict, calls, test.verdict, test.calls)
		}
		if slot := &s.slots[:2][1]; slot.c != nil || slot.object != nil {
			t.Errorf("%s: the selection still holds the case", test.name)
		}
	}
}

func TestSelectThatMeetsABusyLockTriesEveryCaseAgain(t *testing.T) {
	c := new(script)
	s := Begin(guest(t))
	s.Add(c)
	s.Add(c) // whose lock the first has
	_, verdict := s.Run(sched.OpSelect, false)
	if c.note("end"); verdict != NotYet || strings.Join(c.calls, " ") != "TRY TRY TRY TRY end" {
		t.Errorf("verdict %d after %q", verdict, c.calls)
	}
}

func TestUntilReturnsTheContextsError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if verdict, err := Until(ctx, guest(t), sched.OpRecv, nil); verdict != NotYet || err != context.Canceled {
		t.Errorf("Until = %d, %v, want NotYet and Canceled", verdict, err)
	}
}

package wait

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gmp/gmp/internal/sched"
)

func contents[T any](q *Queue[T]) (all []*Waiter[T]) {
	for w := q.First(); w != nil; w = w.Next() {
		all = append(all, w)
	}
	return all
}

func TestQueueAgreesWithASlice(t *testing.T) {
	var q Queue[int]
	var model []*Waiter[int]
	waiters := make([]Waiter[int], 5)
	for range 5000 {
		w := &waiters[rand.N(len(waiters))]
		if w.Queued() != slices.Contains(model, w) {
			t.Fatalf("Queued = %v, wrongly", w.Queued())
		}
		switch op := rand.N(4); {
		case op == 0 && !w.Queued():
			q.Push(w)
			model = append(model, w)
		case op == 1 && !w.Queued():
			q.PushFront(w)
			model = slices.Insert(model, 0, w)
		case op == 2:
			q.Remove(w)
			model = slices.DeleteFunc(model, func(other *Waiter[int]) bool { return other == w })
		case op == 3 && len(model) > 0:
			if q.Claim() != model[0] {
				t.Fatal("Claim did not return the first")
			}
			model = model[1:]
		}
		if got := contents(&q); !slices.Equal(got, model) {
			t.Fatalf("the queue holds %v, want %v", got, model)
		}
	}
}

func TestOnlyOneWaiterOfASelectIsClaimed(t *testing.T) {
	selecting := new(sched.Task)
	selecting.Open()
	winner, loser := &Waiter[int]{Task: selecting, outcome: 2}, &Waiter[int]{Task: selecting, outcome: 1}
	sole := Sole[int](new(sched.Task))
	var q, woken Queue[int]
	q.Push(winner)
	q.Push(loser)
	q.Push(sole)
	q.ClaimAll(&woken)
	if !slices.Equal(contents(&woken), []*Waiter[int]{winner, sole}) || selecting.Outcome() != 2 {
		t.Errorf("claimed %v with outcome %d, want the first and the last, and 2", contents(&woken), selecting.Outcome())
	}
	if q.Claim() != nil || loser.Queued() {
		t.Error("the loser is still queued")
	}
}

func TestTakenWaiterIsReusedEmpty(t *testing.T) {
	task := new(sched.Task)
	w := Sole[string](task)
	w.Value, w.OK = "letter", true
	if v, ok := w.Take(); v != "letter" || !ok {
		t.Errorf("Take = %q, %v", v, ok)
	}
	if again := Sole[string](task); again != w || again.Value != "" || again.OK {
		t.Errorf("the next waiter is %+v, want the same one, empty", again)
	}
}

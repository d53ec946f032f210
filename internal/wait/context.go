package wait

import (
	"context"
	"slices"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/spare"
	"github.com/gmp/gmp/internal/sched/timers"
)

// callContext calls f, which may reach a context's methods, while t is in the middle of a
// wait. A user's methods may wait on something of ours too, so meanwhile t gets other
// spares than those that hold the unfinished wait.
func callContext(t *sched.Task, f func()) {
	spares, cleanup := t.Spares, t.Cleanup
	t.Spares = spare.Set{}
	f()
	if nested := t.Cleanup; nested != cleanup {
		t.Cleanup = cleanup
		nested.Close(t)
	}
	t.Spares = spares
}

// A watch turns a context into a Case for one task.
type watch struct {
	object sched.Object
	done   <-chan struct{}
	stop   func() bool
	kept   bool
	fired  bool
	waiter *Waiter[struct{}]
}

func (w *watch) fire() {
	w.object.Lock()
	w.fired = true
	waiter := w.waiter
	claimed := waiter != nil && waiter.Claim()
	if w.object.Unlock(); claimed {
		sched.Current().Ready(waiter.Task)
	}
}

func (w *watch) Object() *sched.Object { return &w.object }

func (w *watch) Try(*sched.Task) (Verdict, *sched.Task) {
	if w.fired {
		return Done, nil
	}
	return NotYet, nil
}

func (w *watch) Enqueue(s *Slot) int64 {
	w.waiter = In[struct{}](s)
	return timers.Never
}

func (w *watch) Dequeue(*Slot)         { w.waiter = nil }
func (w *watch) Collect(*Slot) Verdict { return Done }

// watches are a task's registrations with contexts. Registering allocates, so
// one is kept if the task has waited on its context before. The first time it is
// not, since cancelling a context that is watched starts a goroutine.
type watches struct {
	active []*watch
	recent [keptWatches]<-chan struct{}
	oldest int // in recent
}

const keptWatches = 4

func (ws *watches) bind(s *Selection) {
	s.task.Cleanup = ws
	for i := range s.slots {
		if slot := &s.slots[i]; slot.ctx != nil {
			w := ws.watch(s.task, slot.ctx, slot.done)
			slot.c, slot.object = w, &w.object
		}
	}
}

func (ws *watches) watch(t *sched.Task, ctx context.Context, done <-chan struct{}) *watch {
	for _, w := range ws.active {
		if w.done == done {
			return w
		}
	}
	w := &watch{done: done, kept: slices.Contains(ws.recent[:], done)}
	callContext(t, func() { w.stop = t.WhenDone(ctx, w.fire) })
	ws.active = append(ws.active, w)
	ws.recent[ws.oldest], ws.oldest = done, (ws.oldest+1)%keptWatches
	return w
}

func (ws *watches) unbind(t *sched.Task) {
	excess := len(ws.active) - keptWatches
	ws.active = slices.DeleteFunc(ws.active, func(w *watch) bool {
		drop := !w.kept || excess > 0
		if drop {
			callContext(t, func() { w.stop() })
			excess--
		}
		return drop
	})
}

// Close is called when the task ends.
func (ws *watches) Close(t *sched.Task) {
	for _, w := range ws.active {
		callContext(t, func() { w.stop() })
	}
	*ws = watches{}
}

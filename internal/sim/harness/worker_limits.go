package harness

import (
	"os"
	"time"
)

// How a worker keeps to real time.

// overdue is how long after its limit a run may take to reach a scheduling point.
const overdue = 5 * time.Second

// watch ends the process if its stage cannot go on, or its supervisor has gone.
func (w *Worker) watch() {
	supervisor := os.Getppid()
	giveUp := func(why string) {
		w.emit(event{Stuck: why, Jammed: why == ""})
		os.Exit(2)
	}
	giveUp(w.Watch(func() {
		if os.Getppid() != supervisor {
			os.Exit(2)
		}
		if limit := w.limit.Load(); limit != nil && time.Since(*limit) > overdue {
			giveUp("a task has computed past -timeout with no scheduling point")
		} else if limit != nil && time.Since(*limit) > 0 {
			w.TimeIsUp()
		}
	}))
}

// timeout returns -timeout, if it was given.
func (w *Worker) timeout() (d time.Duration, given bool) {
	if w.Timeout != nil {
		return *w.Timeout, true
	}
	return w.flags.Timeout, w.flags.Timeout > 0
}

// setLimit comes before a first run, or what lies between two. Searching does not count against it.
func (w *Worker) setLimit() {
	switch d, given := w.timeout(); {
	case !given:
		w.limit.Store(new(time.Now().Add(defaultTimeout)))
	case d > 0:
		w.limit.Store(new(w.started.Add(d + w.searched)))
	}
}

package facade

import (
	"iter"
	"runtime"
)

// A coroutine is a task that takes turns with its caller. Package iter's own would be
// an ordinary goroutine, outside the schedule.
type coroutine struct {
	resume, paused chan struct{}
	started, ended bool
	returned       bool
	panicked       any
}

func (c *coroutine) run(body func()) {
	defer func() {
		c.ended, c.panicked = true, recover()
		Close(c.paused)
	}()
	body()
	c.returned = true
}

// advance lets the body run until it pauses or ends, and passes on its panic or Goexit.
func (c *coroutine) advance(body func()) {
	if c.started {
		To(c.resume).Send(struct{}{})
	} else {
		c.started = true
		Go(func() { c.run(body) })
	}
	From(c.paused).Recv()
	if c.panicked != nil {
		panic(c.panicked)
	} else if c.ended && !c.returned {
		runtime.Goexit()
	}
}

func (c *coroutine) pause() {
	To(c.paused).Send(struct{}{})
	From(c.resume).Recv()
}

// IterPull is iter.Pull.
func IterPull[V any](seq iter.Seq[V]) (next func() (V, bool), stop func()) {
	if currentStage() == nil {
		return iter.Pull(seq)
	}
	c := &coroutine{resume: make(chan struct{}), paused: make(chan struct{})}
	var value V
	stopped := false
	body := func() {
		seq(func(v V) bool {
			if !stopped {
				value = v
				c.pause()
			}
			return !stopped
		})
	}
	next = func() (v V, ok bool) {
		if !stopped && !c.ended {
			c.advance(body)
			v, value, ok = value, v, !c.ended
		}
		return v, ok
	}
	return next, func() {
		stopped = true
		if c.started && !c.ended {
			c.advance(body)
		}
	}
}

// IterPull2 is iter.Pull2.
func IterPull2[K, V any](seq iter.Seq2[K, V]) (next func() (K, V, bool), stop func()) {
	nextEntry, stop := IterPull(func(yield func(entry[K, V]) bool) {
		seq(func(k K, v V) bool { return yield(entry[K, V]{k, v}) })
	})
	return func() (K, V, bool) {
		e, ok := nextEntry()
		return e.key, e.value, ok
	}, stop
}

package facade

import (
	"context"
	"reflect"
	"time"
	"unsafe"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/timers"
	"github.com/gmp/gmp/internal/sim/stage"
	"github.com/gmp/gmp/internal/wait"
)

// Untranslated code knows nothing of our queues. It shares channels with the program
// in three ways:
//
//   - It closes the channels of its own contexts. A wait on one that could be such a
//     channel, if it lasts, starts a goroutine to watch it.
//   - It sends signals, which a goroutine forwards.
//   - Anything else is rare, and the translator sees it coming, in the type of a
//     native function. In such a program, parked tasks poll.

var polling struct{ sends, receives bool }

// PollSends is called during initialization if untranslated code may receive.
func PollSends() bool { polling.sends, direct = true, false; return true }

// PollReceives is called during initialization if untranslated code may send.
func PollReceives() bool { polling.receives, direct = true, false; return true }

const (
	firstPoll   = int64(time.Millisecond)
	longestPoll = int64(250 * time.Millisecond)
)

// An outsideWatch is how one wait learns of what untranslated code does to its channel.
type outsideWatch struct {
	mayCloseOutside bool
	pause           int64       // before the latest poll
	stop            func() bool // of a stage's watch
}

func (w *outsideWatch) unwatch() {
	if w.stop != nil {
		w.stop()
		w.stop = nil
	}
}

func (w *outsideWatch) end() {
	w.unwatch()
	*w = outsideWatch{}
}

// mayCloseOutside is false for our own contexts, whose channels have a buffer.
func (r Receiver[T]) mayCloseOutside() bool {
	_, signals := any(r.c).(chan struct{})
	return r.mayBeSpecial && signals && cap(r.c) == 0
}

// watchOutside returns when t, which is about to park, should try again.
func (o *operation) watchOutside(t *sched.Task) int64 {
	polls := o.sends && polling.sends || !o.sends && polling.receives
	switch {
	case !polls && !o.mayCloseOutside:
		return timers.Never
	case stage.Of(t) != nil:
		if b, a := o.bucket, o.channel; o.mayCloseOutside && o.stop == nil && !wasMade(a) {
			o.stop = t.WhenDone(doneWith{context.Background(), channelAt[struct{}](a)}, func() {
				b.object.Lock()
				b.wakeAll(sched.Current(), a)
			})
		}
		return timers.Never
	case !polls && o.pause > 0:
		o.bucket.startCloseWatcher(o.channel)
		return timers.Never
	}
	o.pause = min(max(o.pause+o.pause/4, firstPoll), longestPoll)
	return timers.After(t.Now(), o.pause)
}

// Made returns c, which the program has just made. A stage looks at the channels that it
// watches after every step, and need not watch this one.
func Made[C any](c C) C {
	if s := currentStage(); s != nil {
		a := *(*address)(unsafe.Pointer(&c))
		if bubble := s.Current().Bubble; bubble != nil || reflect.TypeOf(c).Elem().Size() == 0 {
			state := stateOf(a)
			state.made, state.bubble = true, bubble
		}
	}
	return c
}

func wasMade(a address) bool { return stateOf(a).made }

// state returns that of o's channel, on a stage.
func (o *operation) state() *channelState { return (*channelState)(unsafe.Pointer(o.bucket)) }

// noteWait tells a stage what its actor is about to wait on.
func (o *operation) noteWait() {
	if s := currentStage(); s != nil {
		s.Current().NoteChannel(&o.bucket.object, o.state().bubble)
	}
}

type doneWith struct {
	context.Context
	done <-chan struct{}
}

func (d doneWith) Done() <-chan struct{} { return d.done }

// A closeWatcher waits natively for an unbuffered chan struct{} to be closed.
type closeWatcher struct{ stopRequest chan struct{} }

func (b *bucket) startCloseWatcher(a address) {
	if b.overflow().closeWatchers[a] == nil {
		w := &closeWatcher{stopRequest: make(chan struct{}, 1)}
		b.rare.closeWatchers[a] = w
		go w.watch(b, a)
	}
}

func (w *closeWatcher) watch(b *bucket, a address) {
	c, open := channelAt[struct{}](a), true
	for {
		select {
		case _, open = <-c:
			if open { // from untranslated code, and not meant for us
				go To(c).Send(struct{}{})
			}
		case <-w.stopRequest:
		}
		b.object.Lock()
		if !open || b.find(a) == nil {
			break
		}
		b.object.Unlock() // someone waits again
	}
	delete(b.rare.closeWatchers, a)
	b.dropOverflow()
	b.wakeAll(nil, a)
}

// stop does nothing if w is nil.
func (w *closeWatcher) stop() {
	if w != nil && len(w.stopRequest) == 0 {
		w.stopRequest <- struct{}{}
	}
}

func (b *bucket) hasCloseWatcher(a address) bool {
	return b.rare != nil && b.rare.closeWatchers[a] != nil
}

// offerPastCloseWatcher is a send that finds no receiver. Tried natively, it would
// go to the watcher.
func offerPastCloseWatcher(a address) wait.Verdict {
	select {
	case <-channelAt[struct{}](a):
		return wait.Broken
	default:
		return wait.NotYet
	}
}

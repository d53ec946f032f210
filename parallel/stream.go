package parallel

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"runtime"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/atomics"
)

// StreamConfig configures a [Stream]. The zero value suits calls that compute.
type StreamConfig struct {
	// Limit is how many calls may be in progress. The default is one for each processor.
	Limit int

	// Buffer is how many items may have been taken from the source, and their results not
	// yet delivered. The default is twice Limit, or up to 1,024 while calls take microseconds.
	Buffer int
}

// Stream returns the results of f for the items of source, in their order. If f fails, or
// ctx is done, the last pair has the error; the results before a failure all come first.
//
// The source runs in a task of its own, so results are delivered while it waits. When a
// loop over the stream ends, for whatever reason, the context that f is given is cancelled,
// and the loop waits for the calls in progress to return, and for the source, which learns
// of the end at its next item. A panic in either continues in that loop. Stream itself
// panics if a limit is negative.
func Stream[T, R any](ctx context.Context, config StreamConfig, source iter.Seq[T], f func(context.Context, T) (R, error)) iter.Seq2[R, error] {
	mustHave(source != nil && f != nil, "Stream")
	if config.Limit < 0 || config.Buffer < 0 {
		panic(fmt.Sprintf("parallel: StreamConfig is %+v: want positive numbers, or 0 for the defaults", config))
	}
	return func(yield func(R, error) bool) {
		s := newStream(ctx, config, f)
		s.running.Go(func() { s.sourceEnding.Watch(func() { source(s.put) }, s.endSource) })
		err := func() error {
			defer s.stop()
			return s.deliver(yield)
		}()
		s.sourceEnding.Resume()
		s.callEnding.Resume()
		if err != nil {
			yield(*new(R), err)
		}
	}
}

// A stream is a window on a sequence. Its items are numbered, and
//
//	delivered <= claimed <= taken <= delivered + window
//
// The source puts items in, workers claim them a batch at a time, and the consumer delivers
// those that are done. A worker that finds none leaves, and the next item hires another.
type stream[T, R any] struct {
	ctx          context.Context
	cancel       context.CancelFunc
	f            func(context.Context, T) (R, error)
	limit        int
	fixed        bool // the window
	running      gmp.WaitGroup
	sourceEnding ending

	mu               atomics.SpinLock // guards the rest, and the done of each slot
	ring             []*slot[T, R]    // item n is at n modulo its length, which is a power of two
	delivered        int
	claimed, taken   int
	window, batch    int
	workers          int
	starting         bool // a worker is queued
	failed           bool // so nothing more is taken or claimed
	ended            bool // the source has
	callEnding       ending
	source, consumer waiter
}

// A slot belongs to the source, then to the worker that claims it, and once it is done to the consumer.
type slot[T, R any] struct {
	item   T
	result R
	err    error
	done   bool
}

type waiter struct {
	waiting bool
	signal  *gmp.Chan[struct{}]
}

// due needs the lock, and returns what the caller must wake once it has released it.
func (w *waiter) due(cond bool) (woken *gmp.Chan[struct{}]) {
	if cond && w.waiting {
		w.waiting, woken = false, w.signal
	}
	return woken
}

func wake(signal *gmp.Chan[struct{}]) {
	if signal != nil {
		signal.TrySend(struct{}{})
	}
}

const maxDefaultBuffer = 1024

func newStream[T, R any](ctx context.Context, config StreamConfig, f func(context.Context, T) (R, error)) *stream[T, R] {
	s := &stream[T, R]{f: f, limit: config.Limit, fixed: config.Buffer > 0, batch: 1, ring: make([]*slot[T, R], 8)}
	if t := sched.Current(); t != nil {
		s.limit = cmp.Or(s.limit, width(t))
	}
	s.limit = min(cmp.Or(s.limit, runtime.GOMAXPROCS(0)), 1<<29)
	s.window = cmp.Or(config.Buffer, 2*s.limit)
	s.ctx, s.cancel = context.WithCancel(ctx)
	s.source.signal, s.consumer.signal = gmp.NewChan[struct{}](1), gmp.NewChan[struct{}](1)
	return s
}

func (s *stream[T, R]) at(n int) **slot[T, R] { return &s.ring[n&(len(s.ring)-1)] }

// put is the source's yield. It returns when there is room for another item.
func (s *stream[T, R]) put(item T) (more bool) {
	gmp.Checkpoint()
	s.mu.Lock()
	if s.failed {
		s.mu.Unlock()
		return false
	}
	s.newSlot().item = item
	s.taken++
	hires := s.hire()
	if s.mu.Unlock(); hires {
		s.running.Go(s.work)
	}
	return s.awaitRoom()
}

func (s *stream[T, R]) newSlot() *slot[T, R] {
	if old := s.ring; s.taken-s.delivered == len(old) {
		s.ring = make([]*slot[T, R], 2*len(old))
		for n := s.delivered; n < s.taken; n++ {
			*s.at(n) = old[n&(len(old)-1)]
		}
	}
	at := s.at(s.taken)
	if *at == nil {
		*at = new(slot[T, R])
	}
	return *at
}

func (s *stream[T, R]) awaitRoom() (more bool) {
	for {
		s.mu.Lock()
		more = !s.failed
		full := more && s.taken-s.delivered >= s.window
		s.source.waiting = full
		if s.mu.Unlock(); !full {
			return more
		}
		s.source.signal.Recv()
	}
}

func (s *stream[T, R]) endSource() {
	s.mu.Lock()
	s.ended = true
	woken := s.consumer.due(true)
	s.mu.Unlock()
	wake(woken)
}

// hire needs the lock, and reports whether the caller must start a worker.
func (s *stream[T, R]) hire() bool {
	hires := !s.starting && s.workers < s.limit && s.claimed < s.taken && !s.failed
	if hires {
		s.starting = true
		s.workers++
	}
	return hires
}

func (s *stream[T, R]) work() {
	var claimed []*slot[T, R]
	var e ending
	e.Watch(func() {
		t := sched.Current()
		for first := true; ; first = false {
			if claimed = s.claim(claimed[:0], first); len(claimed) == 0 {
				return
			}
			began, failed := t.Now(), false
			for i, slot := range claimed {
				if slot.err = s.ctx.Err(); slot.err == nil {
					slot.result, slot.err = s.f(s.ctx, slot.item)
				}
				if failed = slot.err != nil; failed {
					claimed = claimed[:i+1]
					break
				}
			}
			s.complete(claimed, failed, t.Now()-began, t.Director() == nil)
		}
	}, func() {
		if e != (ending{}) {
			s.abandon(e)
		}
	})
}

// claim appends the next batch. If that is empty, the worker has left.
func (s *stream[T, R]) claim(batch []*slot[T, R], first bool) []*slot[T, R] {
	s.mu.Lock()
	s.starting = s.starting && !first
	for n := min(s.batch, (s.taken-s.claimed+s.limit-1)/s.limit); n > 0 && !s.failed; n-- {
		batch = append(batch, *s.at(s.claimed))
		s.claimed++
	}
	if len(batch) == 0 {
		s.workers--
	}
	hires := s.hire()
	if s.mu.Unlock(); hires {
		s.running.Go(s.work)
	}
	return batch
}

func (s *stream[T, R]) complete(batch []*slot[T, R], failed bool, elapsed int64, timed bool) {
	const batchesAhead = 8
	s.mu.Lock()
	for _, slot := range batch {
		slot.done = true
	}
	if s.failed = s.failed || failed; timed {
		s.batch = resize(len(batch), elapsed/2)
	}
	if !s.fixed {
		s.window = max(2*s.limit, min((s.batch-1)*batchesAhead*s.limit, maxDefaultBuffer))
	}
	woken := s.consumer.due(s.delivered < s.claimed && (*s.at(s.delivered)).done)
	s.mu.Unlock()
	wake(woken)
	gmp.Yield() // the consumer and the source may be queued behind it
}

// abandon is for a call that has panicked or called Goexit.
func (s *stream[T, R]) abandon(e ending) {
	s.mu.Lock()
	if s.failed = true; s.callEnding.Panicked == nil {
		s.callEnding = e
	}
	woken := s.consumer.due(true)
	s.mu.Unlock()
	wake(woken)
}

// deliver returns the error that must end the stream, if any.
func (s *stream[T, R]) deliver(yield func(R, error) bool) error {
	var ready []*slot[T, R]
	for {
		var over bool
		if ready, over = s.collect(ready); over {
			return nil
		}
		if err := s.ctx.Err(); err != nil {
			return err
		}
		if len(ready) == 0 {
			s.consumer.signal.RecvContext(s.ctx)
		}
		for _, at := range ready {
			if err := cmp.Or(at.err, s.ctx.Err()); err != nil || !yield(at.result, nil) {
				return err
			}
		}
	}
}

// collect frees the slots that it returned last time, and returns the next that are done.
func (s *stream[T, R]) collect(last []*slot[T, R]) (ready []*slot[T, R], over bool) {
	s.mu.Lock()
	for _, at := range last {
		*at = slot[T, R]{}
	}
	s.delivered += len(last)
	ready = last[:0]
	most := max(s.window/4, 1) // so that a slow consumer does not keep the rest waiting for a whole window
	for n := s.delivered; n < s.claimed && len(ready) < most && (*s.at(n)).done; n++ {
		ready = append(ready, *s.at(n))
	}
	over = len(ready) == 0 && (s.ended && s.delivered == s.taken || s.callEnding != ending{})
	s.consumer.waiting = len(ready) == 0
	woken := s.source.due(s.taken-s.delivered < s.window)
	s.mu.Unlock()
	wake(woken)
	return ready, over
}

func (s *stream[T, R]) stop() {
	s.mu.Lock()
	s.failed = true
	woken := s.source.due(true)
	s.mu.Unlock()
	wake(woken)
	s.cancel()
	s.running.Wait()
}

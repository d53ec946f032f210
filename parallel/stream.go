package parallel

import (
	"cmp"
	"context"
	"fmt"
	"iter"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/atomics"
)

// StreamConfig configures a [Stream]. The zero value suits calls that compute.
type StreamConfig struct {
	// Limit is how many calls may be in progress. The default is one for each processor.
	Limit int

	// Buffer is how many items may have been taken from the source, and their results not
	// yet delivered, so it bounds the calls too. The default is twice Limit, or up to 1,024
	// while calls take microseconds.
	Buffer int
}

// Stream returns the results of f for the items of source, in their order. If f fails, or
// ctx is done, the last pair has the error; the results before a failure all come first.
//
// The source runs in a task of its own, so results are delivered while it waits. When a
// loop over the stream ends, for whatever reason, the context that f is given is cancelled,
// and the loop waits for the calls in progress to return, and for the source, which learns
// of the end at its next item. So end a source that may wait for long before leaving the loop;
// an error is delivered in time for that. A panic in f or the source continues in that loop,
// after the same wait. Stream itself panics if a limit is negative.
func Stream[T, R any](ctx context.Context, config StreamConfig, source iter.Seq[T], f func(context.Context, T) (R, error)) iter.Seq2[R, error] {
	mustHave(source != nil && f != nil, "Stream")
	if config.Limit < 0 || config.Buffer < 0 {
		panic(fmt.Sprintf("parallel: StreamConfig is %+v: want positive numbers, or 0 for the defaults", config))
	}
	return func(yield func(R, error) bool) {
		if err := ctx.Err(); err != nil {
			yield(*new(R), err)
			return
		}
		s := newStream(ctx, config, f)
		s.running.Go(func() { s.runSource(source) })
		s.consume(yield)
		s.sourceEnding.Resume()
		s.callEnding.Resume()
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
	config       StreamConfig
	running      gmp.WaitGroup
	sourceEnding ending
	reminder     atomics.Pointer[gmp.Timer]
	reminders    atomics.Int32 // how many there have been

	mu               atomics.SpinLock // guards the rest
	ring             []*slot[T, R]    // item n is at n modulo its length, which is a power of two
	delivered        int64
	claimed, taken   int64
	window, batch    int64
	workers, limit   int64
	reminding        bool // the reminder is set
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
	done   atomics.Bool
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

func newStream[T, R any](ctx context.Context, config StreamConfig, f func(context.Context, T) (R, error)) *stream[T, R] {
	s := &stream[T, R]{f: f, config: config, batch: 1, ring: make([]*slot[T, R], 8)}
	s.ctx, s.cancel = context.WithCancel(ctx)
	s.source.signal, s.consumer.signal = gmp.NewChan[struct{}](1), gmp.NewChan[struct{}](1)
	return s
}

func (s *stream[T, R]) at(n int64) **slot[T, R] { return &s.ring[int(n)&(len(s.ring)-1)] }

// runSource sets the limits, since the consumer may be a goroutine, which has no processors to count.
func (s *stream[T, R]) runSource(source iter.Seq[T]) {
	s.mu.Lock()
	s.limit = int64(min(cmp.Or(s.config.Limit, width(sched.Current())), 1<<29))
	s.window = cmp.Or(int64(s.config.Buffer), 2*s.limit)
	s.mu.Unlock()
	s.sourceEnding.Watch(func() { source(s.put) }, s.endSource)
}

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
	if old := s.ring; s.taken-s.delivered == int64(len(old)) {
		s.ring = make([]*slot[T, R], 2*len(old))
		for n := s.delivered; n < s.taken; n++ {
			*s.at(n) = old[int(n)&(len(old)-1)]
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

// consume delivers an error before it waits for the source, which the loop may be the one to end.
func (s *stream[T, R]) consume(yield func(R, error) bool) {
	defer s.end()
	if err := s.deliver(yield); err != nil {
		s.stop()
		yield(*new(R), err)
	}
}

// deliver returns the error that must end the stream, if any.
func (s *stream[T, R]) deliver(yield func(R, error) bool) error {
	var ready []*slot[T, R]
	for {
		var over bool
		ready, over = s.collect(ready)
		if err := s.ctx.Err(); err != nil || over { // a source that watches ctx ends early because of it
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
	s.delivered += int64(len(last))
	ready = last[:0]
	most := max(s.window/4, 1) // so that a slow consumer does not keep the rest waiting for a whole window
	for n := s.delivered; n < s.claimed && n-s.delivered < most && (*s.at(n)).done.Load(); n++ {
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
}

func (s *stream[T, R]) end() {
	s.stop()
	s.running.Wait()
	if timer := s.reminder.Load(); timer != nil {
		timer.Stop()
	}
}

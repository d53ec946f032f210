package parallel

import (
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched"
)

// A worker wakes the consumer once for each batch, which should take microseconds. But any call may
// wait, perhaps for the consumer, and the results before it must not. So while there are batches a
// reminder is set. It wakes the consumer, and has the batches in progress do so after each call.
const remindAfter = time.Millisecond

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
			reminders := s.reminders.Load()
			if claimed = s.claim(claimed[:0], first); len(claimed) == 0 {
				return
			}
			began := t.Now()
			failed := s.call(claimed, reminders)
			size := 1
			if t.Director() == nil {
				size = resize(len(claimed), (t.Now()-began)/2)
			}
			s.complete(failed, int64(size))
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
	hires, reminds := s.hire(), len(batch) > 1 && !s.reminding
	s.reminding = s.reminding || reminds
	s.mu.Unlock()
	if hires {
		s.running.Go(s.work)
	}
	if reminds {
		s.reminder.Store(gmp.AfterFunc(remindAfter, s.remind))
	}
	return batch
}

// call makes the calls of a batch that was claimed after the given number of reminders, until one fails.
func (s *stream[T, R]) call(batch []*slot[T, R], reminders int32) (failed bool) {
	for _, slot := range batch {
		err := s.ctx.Err()
		if err == nil {
			slot.result, err = s.f(s.ctx, slot.item)
		}
		slot.err = err
		slot.done.Store(true)
		if err != nil {
			return true
		}
		if s.reminders.Load() != reminders {
			s.mu.Lock()
			s.announceAndUnlock()
		}
	}
	return false
}

func (s *stream[T, R]) remind() {
	s.mu.Lock()
	s.reminding = false
	s.reminders.Add(1)
	s.announceAndUnlock()
}

// announceAndUnlock wakes the consumer if it has a result to deliver.
func (s *stream[T, R]) announceAndUnlock() {
	woken := s.consumer.due(s.delivered < s.claimed && (*s.at(s.delivered)).done.Load())
	s.mu.Unlock()
	wake(woken)
}

// complete ends a batch, and sets the size of those to come.
func (s *stream[T, R]) complete(failed bool, size int64) {
	const batchesAhead, maxDefaultBuffer = 8, 1024
	s.mu.Lock()
	s.failed, s.batch = s.failed || failed, size
	if s.config.Buffer == 0 {
		s.window = max(2*s.limit, min((size-1)*batchesAhead*s.limit, maxDefaultBuffer))
	}
	s.announceAndUnlock()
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

package sched

import "github.com/gmp/gmp/internal/sched/atomics"

// An entry is a runnable task: a function to start, or a stack to resume.
// Four words, which the compiler keeps in registers.
type entry struct {
	fn     func()
	task   *Task
	ticket Ticket // zero if there is no entry
	stamp  stamp
}

// A Ticket is a task's number and, in its low bits, its origin: the processor
// that made it or last ran it.
type Ticket uint64

// An origin is 1 + a processor's index, or 0 for outside the runtime.
type origin uint16

const originBits = 16

// ID returns the task's number, which is unique in its runtime.
func (t Ticket) ID() uint64           { return uint64(t >> originBits) }
func (t Ticket) origin() origin       { return origin(t) }
func (t Ticket) from(o origin) Ticket { return t>>originBits<<originBits | Ticket(o) }

// A ticketSource hands out numbers from a block, so that spawning seldom touches the
// runtime's counter. Each block is twice the last: a busy source hardly ever needs
// another, and a quiet one wastes few numbers.
type ticketSource struct {
	last        uint64
	left, block uint32
}

const firstTicketBlock, maxTicketBlock = 1 << 10, 1 << 24

func (r *ticketSource) take(blocks *atomics.Uint64, o origin) Ticket {
	if r.left == 0 {
		r.block = min(max(2*r.block, firstTicketBlock), maxTicketBlock)
		r.last, r.left = blocks.Add(uint64(r.block))-uint64(r.block), r.block
	}
	r.left--
	r.last++
	return Ticket(r.last<<originBits) | Ticket(o)
}

// A stamp is when an entry was queued and, in its low byte, how many enqueues
// that measurement stands for. Most entries have none.
type stamp uint64

func (s stamp) weight() uint64        { return uint64(s & 0xff) }
func (s stamp) until(now int64) int64 { return int64(stamp(now)<<8-s&^0xff) >> 8 }

// A sampler picks the enqueues to stamp. Reading the clock twice would double
// the cost of a switch.
type sampler struct{ skipped uint8 }

func (s *sampler) stamp(rt *Runtime, every bool) stamp {
	if s.skipped++; s.skipped < sampleEvery && !every {
		return 0
	}
	return s.take(rt)
}

// skip passes over one enqueue, unless it is the one to stamp.
func (s *sampler) skip() bool {
	if s.skipped == sampleEvery-1 {
		return false
	}
	s.skipped++
	return true
}

func (s *sampler) take(rt *Runtime) stamp {
	weight := s.skipped
	s.skipped = 0
	return stamp(rt.now())<<8 | stamp(weight)
}

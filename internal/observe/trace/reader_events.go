package trace

import (
	"container/heap"
	"encoding/binary"
	"math"
)

// timeLimit, about 36 years, keeps sums of times from overflowing.
const timeLimit = 1 << 60

// Events yields every event in time order, and those with the same time in file
// order. One that is earlier than its processor's previous event gets that one's
// time, so time never runs backwards.
func (f *File) Events(yield func(Event) bool) {
	var streams streamHeap
	byProc := map[int16]*stream{}
	for _, frame := range f.frames {
		s := byProc[frame.proc]
		if s == nil {
			s = new(stream)
			byProc[frame.proc], streams = s, append(streams, s)
		}
		s.later = append(s.later, frame)
	}
	for _, s := range streams {
		s.advance()
	}
	heap.Init(&streams)
	for len(streams) > 0 {
		s := streams[0]
		e := s.event
		if e.Time = s.time; !yield(e) {
			return
		}
		if s.advance() {
			heap.Fix(&streams, 0)
		} else {
			heap.Pop(&streams)
		}
	}
}

// An eventFrame is one or more encoded events of one processor.
type eventFrame struct {
	proc  int16
	index int // among the file's event frames
	data  []byte
}

func (f eventFrame) decoder() decoder { return decoder{event: Event{Proc: f.proc}, rest: f.data} }

type decoder struct {
	event Event
	rest  []byte
}

// next decodes one event, and reports whether it was well formed.
func (d *decoder) next() bool {
	if len(d.rest) < 2 {
		return false
	}
	e := &d.event
	e.Kind, e.Detail, d.rest = Kind(d.rest[0]), d.rest[1], d.rest[2:]
	var fields [4]uint64
	for i := range fields {
		v, n := binary.Uvarint(d.rest)
		if n <= 0 {
			return false
		}
		fields[i], d.rest = v, d.rest[n:]
	}
	e.Time += unzigzag(fields[0])
	e.Task += uint64(unzigzag(fields[1]))
	e.Arg, e.Aux = fields[2], uint32(fields[3])
	return e.Kind.valid() && fields[3] <= math.MaxUint32 && e.Time < timeLimit
}

func unzigzag(v uint64) int64 { return int64(v>>1) ^ -int64(v&1) }

// A stream is the events of one processor.
type stream struct {
	decoder
	time  int64 // the latest so far
	frame int   // the index of the one being decoded
	later []eventFrame
}

func (s *stream) advance() bool {
	if len(s.rest) == 0 {
		if len(s.later) == 0 {
			return false
		}
		s.decoder, s.frame, s.later = s.later[0].decoder(), s.later[0].index, s.later[1:]
	}
	s.next()
	s.time = max(s.time, s.event.Time)
	return true
}

type streamHeap []*stream

func (h streamHeap) Len() int      { return len(h) }
func (h streamHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *streamHeap) Push(s any)   { *h = append(*h, s.(*stream)) }

func (h streamHeap) Less(i, j int) bool {
	a, b := h[i], h[j]
	return a.time < b.time || a.time == b.time && a.frame < b.frame
}

func (h *streamHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

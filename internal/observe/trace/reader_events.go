package trace

import (
	"container/heap"
	"encoding/binary"
	"errors"
	"math"
)

// timeLimit, about 36 years, keeps sums of times from overflowing.
const timeLimit = 1 << 60

// Events yields every event in time order, and those with the same time in file
// order. One that is earlier than its processor's previous event gets that one's
// time, so time never runs backwards. It stops early if there is a [File.Err].
func (f *File) Events(yield func(Event) bool) {
	var streams streamHeap
	for i := range f.index.trails {
		s := &stream{file: f, place: bookmark{proc: int16(i + Outside)}}
		if s.advance() {
			streams = append(streams, s)
		}
	}
	if f.Err() != nil {
		return
	}
	heap.Init(&streams)
	for len(streams) > 0 {
		s := streams[0]
		e := s.event
		if e.Time = s.time; !yield(e) {
			return
		}
		switch {
		case s.advance():
			heap.Fix(&streams, 0)
		case f.Err() != nil:
			return
		default:
			heap.Pop(&streams)
		}
	}
}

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

var errChanged = errors.New("the trace was overwritten while it was being read")

// A stream is the events of one processor, read a frame at a time.
type stream struct {
	decoder
	time  int64 // the latest so far
	file  *File
	place bookmark
	in    cursor
	frame rawFrame
}

func (s *stream) advance() bool {
	if len(s.rest) == 0 {
		if !s.file.index.advance(&s.place) {
			return false
		}
		s.decoder = s.reread()
	}
	if !s.next() || s.event.Time > s.file.Duration {
		s.file.changed = errChanged
		return false
	}
	s.time = max(s.time, s.event.Time)
	return true
}

// reread returns an empty decoder if the bookmark is no longer at a frame of its processor.
func (s *stream) reread() decoder {
	s.in = cursor{&s.file.source, s.place.offset}
	if s.frame.read(&s.in) != nil || s.frame.kind() != frameEvents {
		return decoder{}
	}
	d, err := s.frame.events()
	if err != nil || d.event.Proc != s.place.proc {
		return decoder{}
	}
	return d
}

type streamHeap []*stream

func (h streamHeap) Len() int      { return len(h) }
func (h streamHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *streamHeap) Push(s any)   { *h = append(*h, s.(*stream)) }

func (h streamHeap) Less(i, j int) bool {
	a, b := h[i], h[j]
	return a.time < b.time || a.time == b.time && a.place.offset < b.place.offset
}

func (h *streamHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

package trace

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
)

// A Buffer holds one processor's events until they are written. Its user provides
// the lock.
type Buffer struct {
	recorder *Recorder
	proc     int16
	now      int64
	events   []Event
	limit    int
	lost     uint64
	scratch  Calls
	sites    [64]knownSite // a direct-mapped cache of recorder.sites
}

type knownSite struct {
	calls Calls
	id    uint32
}

// Calls are the return addresses at the top of a stack, padded with zeros.
type Calls [8]uintptr

// Tick reads the clock for the events that follow.
func (b *Buffer) Tick() { b.now = b.recorder.clock() }

// Add records e as happening now.
func (b *Buffer) Add(e Event) {
	b.Tick()
	b.Follow(e)
}

// Follow records e at the time of the last event or Tick.
func (b *Buffer) Follow(e Event) {
	switch len(b.events) {
	case b.limit:
		b.lost++
		return
	case b.limit / 4:
		b.recorder.hurry()
	}
	if len(b.events) == cap(b.events) {
		b.grow()
	}
	e.Time, e.Proc = b.now, b.proc
	b.events = append(b.events, e)
}

// grow takes far fewer steps than append, whose copying and garbage slow a new trace.
func (b *Buffer) grow() {
	b.events = append(make([]Event, 0, min(max(8*len(b.events), 256), b.limit+1)), b.events...)
}

// Scratch returns empty Calls to fill in for Site.
func (b *Buffer) Scratch() *Calls {
	b.scratch = Calls{}
	return &b.scratch
}

// Site returns the number of the place in user code that made the calls.
func (b *Buffer) Site(calls *Calls) uint32 {
	hash := calls[0] + 3*calls[1] + 5*calls[2] + 7*calls[3] + 11*calls[4]
	known := &b.sites[(hash^hash>>6)%uintptr(len(b.sites))]
	if known.id == 0 || known.calls != *calls {
		*known = knownSite{*calls, b.recorder.site(*calls)}
	}
	return known.id
}

// Take returns what has been recorded, and goes on in spare.
func (b *Buffer) Take(spare []Event) []Event {
	events := b.events
	if b.events = spare[:0]; b.lost > 0 {
		events = append(events, Event{Time: b.now, Proc: b.proc, Kind: Lost, Arg: b.lost})
		b.lost = 0
	}
	return events
}

// A Recorder is what the buffers of one trace share.
type Recorder struct {
	// Filling is signalled when a buffer should be emptied soon.
	Filling chan struct{}

	clock func() int64

	mu         sync.Mutex
	sites      map[Calls]uint32
	newSites   []Calls
	names      []Name
	unnamed    uint64 // names dropped
	laterNames uint64
}

// NewRecorder returns a recorder whose events are timed by clock.
func NewRecorder(clock func() int64) *Recorder {
	return &Recorder{Filling: make(chan struct{}, 1), clock: clock, sites: map[Calls]uint32{}}
}

// NewBuffer returns a buffer that drops events beyond limit, and counts them.
func (r *Recorder) NewBuffer(proc, limit int) *Buffer {
	return &Buffer{recorder: r, proc: int16(proc), limit: limit}
}

func (r *Recorder) hurry() {
	select {
	case r.Filling <- struct{}{}:
	default:
	}
}

func (r *Recorder) site(calls Calls) uint32 {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.sites[calls] == 0 {
		r.sites[calls] = uint32(len(r.sites) + 1)
		r.newSites = append(r.newSites, calls)
	}
	return r.sites[calls]
}

const maxPendingNames = 1 << 17

// Name records a name.
func (r *Recorder) Name(n Name) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.names) == maxPendingNames {
		r.unnamed++
		return
	}
	r.names = append(r.names, n)
}

// LaterName records a name for a Rename, and returns its number.
func (r *Recorder) LaterName(text string) uint64 {
	r.mu.Lock()
	r.laterNames++
	id := r.laterNames
	r.mu.Unlock()
	r.Name(Name{LaterName, id, text})
	return id
}

// WriteNames writes the names and sites that are new since the last call.
func (r *Recorder) WriteNames(w *Writer) {
	r.mu.Lock()
	names, sites, first, unnamed := r.names, r.newSites, len(r.sites)-len(r.newSites)+1, r.unnamed
	r.names, r.newSites, r.unnamed = nil, nil, 0
	r.mu.Unlock()
	for _, n := range names {
		w.Name(n)
	}
	for i, calls := range sites {
		frame := UserFrame(calls[:])
		w.Name(Name{SiteName, uint64(first + i), fmt.Sprintf("%s %s:%d", frame.Function, frame.File, frame.Line)})
	}
	if unnamed > 0 {
		w.Events([]Event{{Time: r.clock(), Proc: Outside, Kind: Lost, Arg: unnamed}})
	}
}

// UserFrame returns the first of the calls that is not gmp's own, or a mere
// go-between such as bufio, or failing that, the last one.
func UserFrame(calls []uintptr) (frame runtime.Frame) {
	for len(calls) > 0 && calls[len(calls)-1] == 0 {
		calls = calls[:len(calls)-1]
	}
	frames := runtime.CallersFrames(calls)
	for more := len(calls) > 0; more; {
		if frame, more = frames.Next(); !IsLibraryFrame(frame) {
			break
		}
	}
	return frame
}

// IsLibraryFrame is IsLibrary, and also knows the facade's closures, which take the name of whatever they are inlined in.
func IsLibraryFrame(frame runtime.Frame) bool {
	return IsLibrary(frame.Function) || strings.Contains(frame.File, "/internal/translate/facade/")
}

// IsLibrary reports whether a function, by its full name, is not the user's.
func IsLibrary(function string) bool {
	const module = "github.com/gmp/gmp"
	for _, prefix := range []string{
		module + ".", module + "/gmpnet.", module + "/gmptest.", module + "/internal/sched.", module + "/internal/wait.",
		module + "/internal/sched/", module + "/internal/socket.", module + "/internal/sim/", module + "/internal/translate/facade.",
		module + "/parallel.", module + "/internal/unwind.",
		"runtime.", "iter.", "io.", "bufio.", "internal/", "os.", "sync.", "fmt.", "log.", "testing.", "testing/synctest.",
	} {
		if strings.HasPrefix(function, prefix) {
			return true
		}
	}
	return false
}

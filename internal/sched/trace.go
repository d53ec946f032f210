package sched

import (
	"context"
	"errors"
	"io"
	"runtime"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched/engine"
)

// A Tracer is a trace in progress. Each processor records into its own buffer,
// under p.mu, so an event's time is in order with the change that it describes.
// A goroutine empties the buffers into the file.
type Tracer struct {
	rt        *Runtime
	began     int64
	recorder  *trace.Recorder
	catchesUp bool // see trace_file.go

	mu      lock
	outside *trace.Buffer // for events on no processor

	writing     sync.Mutex // guards the rest of this block, and comes before the spin locks
	writer      *trace.Writer
	spare       [][]trace.Event
	nextSample  int64 // of the groups' CPU time
	caughtUpFor atomic.Int64

	stop, done chan struct{}
	err        error // written before done is closed
}

// StartTrace writes a trace to w until Stop, or until the runtime stops.
func (rt *Runtime) StartTrace(w io.Writer) (*Tracer, error) {
	tr := rt.newTracer(w)
	return tr, tr.start(func(error) {})
}

func (rt *Runtime) newTracer(w io.Writer) *Tracer {
	began := realNow() - 1 // time 0 is for the snapshot
	tr := &Tracer{
		rt:       rt,
		began:    began,
		recorder: trace.NewRecorder(func() int64 { return realNow() - began }),
		mu:       lock{rank: rankTracer},
		stop:     make(chan struct{}, 1),
		done:     make(chan struct{}),
	}
	tr.outside = tr.newBuffer(trace.Outside)
	tr.writer = trace.NewWriter(w, traceInfo(rt.cfg.Policy.Name, int(rt.procs.Load())))
	return tr
}

func (tr *Tracer) start(ended func(error)) (err error) {
	rt := tr.rt
	tr.writing.Lock()
	defer tr.writing.Unlock()
	rt.groups.mu.Lock()
	defer rt.groups.mu.Unlock()
	if rt.tracer.Load() == nil { // or the marks are another trace's
		for _, g := range rt.groups.all {
			g.markCPU()
		}
	}
	rt.stopTheWorld(func() {
		if rt.stopped {
			err = ErrClosed
		} else if !rt.tracer.CompareAndSwap(nil, tr) {
			err = errors.New("a trace is already being recorded, for StartTrace or for $GMPTRACE")
		} else {
			tr.snapshot()
		}
	})
	if err != nil {
		return err
	}
	go func() {
		pprof.SetGoroutineLabels(context.Background()) // not those of a task that starts it
		defer close(tr.done)
		tr.err = tr.write()
		ended(tr.err)
	}()
	return nil
}

func traceInfo(policy string, procs int) trace.Info {
	return trace.Info{
		Started:   time.Now().Format(time.RFC3339Nano),
		GoVersion: runtime.Version(),
		Engine:    engine.Name(),
		Policy:    policy,
		Procs:     procs,
		Reasons:   opNames[:],
	}
}

func (tr *Tracer) newBuffer(proc int) *trace.Buffer {
	return tr.recorder.NewBuffer(proc, max(tracedEvents/int(tr.rt.procs.Load()), tracedEvents/64))
}

// snapshot opens the trace with where everything is, at time 0. The world is
// stopped, but not those who queue from outside: tr.outside may be in use already.
func (tr *Tracer) snapshot() {
	rt, outside := tr.rt, tr.newBuffer(trace.Outside)
	for _, p := range rt.processors() {
		p.trace = tr.newBuffer(p.index)
		if m := p.owner; m != nil {
			m.interrupt.Publish(raised) // so that it stops taking shortcuts
			p.trace.Follow(trace.Event{Kind: trace.Acquire, Aux: m.id})
		}
		if p.running != nil {
			p.traceRun(p.running)
		}
	}
	for _, m := range rt.idleMachines {
		outside.Follow(trace.Event{Kind: trace.Sleep, Aux: m.id})
	}
	for _, g := range rt.groups.all {
		tr.nameGroup(g)
		g.describe(outside.Follow)
		for _, l := range g.allLanes() {
			for place, e := range l.all {
				l.traceMove(e, place)
			}
		}
		g.global.mu.Lock()
		for e := range g.global.entries.All {
			outside.Follow(cause{kind: trace.Move}.event(e, g, trace.Global))
		}
		g.global.mu.Unlock()
	}
	tr.writer.Events(outside.Take(nil))
}

// record is for an event on no processor. tr may be nil.
func (tr *Tracer) record(e trace.Event) {
	if tr != nil {
		tr.mu.Lock()
		tr.outside.Add(e)
		tr.mu.Unlock()
	}
}

func (tr *Tracer) write() error {
	tick := time.NewTicker(traceFlushInterval)
	defer tick.Stop()
	for running := true; running; {
		tr.writing.Lock()
		if realNow() >= tr.nextSample {
			tr.sampleCPU()
		}
		err := tr.flush(false)
		tr.writing.Unlock()
		if err != nil {
			break
		}
		select {
		case <-tick.C:
		case <-tr.recorder.Filling:
		case <-tr.stop:
			running = false
		}
	}
	tr.writing.Lock()
	defer tr.writing.Unlock()
	tr.sampleCPU()
	tr.flush(true)
	return tr.writer.Close()
}

// flush takes every buffer at one instant, so that a file that is cut short ends
// at a consistent state. It needs tr.writing.
func (tr *Tracer) flush(last bool) error {
	var taken [][]trace.Event
	take := func(b *trace.Buffer) {
		var spare []trace.Event
		if n := len(taken); n < len(tr.spare) {
			spare = tr.spare[n]
		}
		taken = append(taken, b.Take(spare))
	}
	tr.rt.stopTheWorld(func() {
		tr.mu.Lock()
		take(tr.outside)
		tr.mu.Unlock()
		for _, p := range tr.rt.processors() {
			take(p.trace)
			if last {
				p.trace = nil
			}
		}
		if last {
			tr.rt.tracer.Store(nil)
		}
	})
	tr.recorder.WriteNames(tr.writer)
	for _, events := range taken {
		tr.writer.Events(events)
	}
	tr.spare = taken
	return tr.writer.Flush()
}

// Stop ends the trace, if it has not ended, and returns the first error in
// writing it.
func (tr *Tracer) Stop() error {
	select {
	case tr.stop <- struct{}{}:
	default:
	}
	<-tr.done
	return tr.err
}

package sched

import (
	"errors"
	"os"
	"sync"
	"sync/atomic"
)

// Nobody stops the trace that $GMPTRACE asks for, and Go has no way to run code as a
// program exits. So its events are also written at the moments that tend to come just
// before: when an ordinary goroutine has waited for something, and when the last task ends.

// fileTracers are the traces of that kind.
var fileTracers struct {
	count atomic.Int32
	all   sync.Map // of *Tracer
}

// TraceToFile is StartTrace for a new runtime. The file is closed, and any error logged,
// when the trace ends.
func (rt *Runtime) TraceToFile(file *os.File) {
	tr := rt.newTracer(file)
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() { // a pipe could keep the program waiting
		tr.catchesUp = true
	}
	fileTracers.count.Add(1)
	fileTracers.all.Store(tr, nil)
	tr.start(func(err error) {
		fileTracers.all.Delete(tr)
		fileTracers.count.Add(-1)
		if err := errors.Join(err, file.Close()); err != nil {
			rt.logger().Error("gmp: the trace is incomplete", "error", err)
		}
	})
}

// Waited says that t, the caller, has come to the end of a wait, whether or not it had to
// park. It matters only if t is nil, for an ordinary goroutine. No lock may be held.
func (t *Task) Waited() {
	if t == nil && fileTracers.count.Load() > 0 {
		catchUpFiles()
	}
}

func catchUpFiles() {
	for tr := range fileTracers.all.Range {
		tr.(*Tracer).catchUp()
	}
}

// catchUpIfDone is for a machine that has run dry. tr may be nil.
func (tr *Tracer) catchUpIfDone() {
	if tr == nil || !tr.catchesUp {
		return
	}
	set := &tr.rt.groups
	set.mu.Lock()
	done := !set.anyHasTasks()
	set.mu.Unlock()
	if done {
		tr.catchUp()
	}
}

// catchUp writes the events so far, unless that has taken too much of the program's time.
func (tr *Tracer) catchUp() {
	if !tr.catchesUp || tr.caughtUpFor.Load() > catchUpCredit+(realNow()-tr.began)/catchUpShare {
		return
	}
	tr.writing.Lock()
	defer tr.writing.Unlock()
	if tr.rt.tracer.Load() == tr {
		start := realNow()
		tr.sampleCPU()
		tr.flush(false)
		tr.caughtUpFor.Add(realNow() - start)
	}
}

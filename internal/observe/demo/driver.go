package demo

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/engine"
)

// Two things make a scene come out the same however busy the machine is. The
// scheduler's clock stands still unless the script moves it, so nothing times
// out. And only one thing happens at a time: the script gives one task one
// command, and reads the trace until the scheduler has done all that follows from it.

const (
	queueSize = 4
	// stuckTimeout only decides how soon a scene that is stuck is reported.
	stuckTimeout = time.Minute
)

// A driver is a runtime, and the script's view of it.
type driver struct {
	rt    *sched.Runtime
	clock atomic.Int64
	trace traceBuffer
	seen  int         // how many events the script has waited for, or passed over
	over  atomic.Bool // every task is to end
	err   error       // after which the script no longer waits
}

// record runs a script, and returns its trace.
func record(script func(d *driver, main, other *scriptedTask)) (*trace.File, error) {
	if _, err := engine.Choose(); err != nil {
		return nil, err
	}
	d := new(driver)
	d.clock.Store(1)
	d.rt = sched.New(sched.Config{
		Policy: sched.RunNext, Procs: 2, QueueSize: queueSize, MaxMachines: sched.DefaultMaxMachines,
		StealAmount: sched.StealHalfDown,
		StallAfter:  -1,
	})
	d.rt.HoldClock(&d.clock)
	defer d.shutDown()
	main := d.submit("main")
	other := d.submit("other")
	tracer, err := d.rt.StartTrace(&d.trace)
	if err != nil {
		return nil, err
	}
	d.see(trace.Run) // the snapshot has one for each
	d.see(trace.Run)
	script(d, main, other)
	if err := errors.Join(tracer.Stop(), d.err); err != nil {
		return nil, err
	}
	return d.trace.read()
}

// shutDown ends every task, and the runtime.
func (d *driver) shutDown() {
	d.over.Store(true)
	done := d.rt.Close()
	d.await("the end", func() bool {
		d.pass(time.Millisecond)
		select {
		case <-done:
			return true
		default:
			return false
		}
	})
}

// pass moves the scheduler's clock.
func (d *driver) pass(elapsed time.Duration) { d.clock.Add(int64(elapsed)) }

func (d *driver) await(what string, happened func() bool) {
	for start := time.Now(); d.err == nil && !happened(); time.Sleep(200 * time.Microsecond) {
		if time.Since(start) > stuckTimeout {
			d.err = fmt.Errorf("gave up waiting for %s", what)
		}
	}
}

// see waits for the trace's next event of a kind.
func (d *driver) see(kind trace.Kind) {
	d.await(fmt.Sprintf("an event of kind %d after the first %d", kind, d.seen), func() bool {
		file, err := d.trace.read()
		if err != nil {
			return false // nothing has been written yet
		}
		n := 0
		for e := range file.Events {
			n++
			if n > d.seen && e.Kind == kind {
				d.seen = n
				return true
			}
		}
		return false
	})
}

// A traceBuffer is a trace that can be read while it is written.
type traceBuffer struct {
	mu   sync.Mutex
	data []byte
}

func (b *traceBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.data = append(b.data, p...)
	return len(p), nil
}

func (b *traceBuffer) read() (*trace.File, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return trace.Read(bytes.NewReader(b.data))
}

// A scriptedTask does what the script commands. Between commands it computes, as
// far as the scheduler can tell.
type scriptedTask struct {
	driver  *driver
	name    string
	command atomic.Pointer[func()]
	ended   bool
}

func (t *scriptedTask) run() {
	if t.name != "" {
		gmp.SetName(t.name)
	}
	for !t.ended && !t.driver.over.Load() {
		if f := t.command.Swap(nil); f != nil {
			(*f)()
		}
		runtime.Gosched() // which gmp does not see, and which lets a scene play on one core
	}
}

// do has t, which must be running, begin to call f.
func (t *scriptedTask) do(f func()) {
	t.command.Store(&f)
	t.driver.await("a task to take its command", func() bool { return t.command.Load() == nil })
}

// submit starts a task from outside, and waits until it is running.
func (d *driver) submit(name string) *scriptedTask {
	t := &scriptedTask{driver: d, name: name}
	d.err = cmp.Or(d.err, d.rt.Root().Start(nil, t.run, false))
	t.do(func() {})
	return t
}

func (t *scriptedTask) spawn(name string) *scriptedTask {
	child := &scriptedTask{driver: t.driver, name: name}
	t.do(func() { gmp.Go(child.run) })
	t.driver.see(trace.Spawn)
	return child
}

// end ends t, and waits for what its machine does next.
func (t *scriptedTask) end(then trace.Kind) {
	t.do(func() { t.ended = true })
	t.driver.see(then)
}

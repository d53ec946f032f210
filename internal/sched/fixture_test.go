//go:build !modelcheck

package sched

import (
	"iter"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/gmp/gmp/internal/sched/engine"
	"github.com/gmp/gmp/internal/sched/timers"
)

// A fixture is a rigged runtime in which nothing runs: the test plays every machine and
// task, by calling their methods.
type fixture struct {
	*Runtime
	t       *testing.T
	clock   atomic.Int64
	dormant []*machine // idle, with no goroutine, so that a wake starts nothing
}

func newFixture(t *testing.T, procs int, changes ...func(*Config)) *fixture {
	f := &fixture{t: t}
	f.clock.Store(1000 * millisecond)
	cfg := rigConfig(procs)
	for _, change := range changes {
		change(&cfg)
	}
	f.Runtime = newRiggedRuntime(cfg, &f.clock)
	for range 4 {
		m := &machine{rt: f.Runtime, wake: make(chan *processor, 1)}
		f.dormant = append(f.dormant, m)
		f.putIdleMachine(m)
	}
	t.Cleanup(func() { // the process shares these
		busyProcs.Add(-int32(f.heldProcs))
		lastYield.Store(0)
		f.yielders.Close()
	})
	return f
}

func withPolicy(p Policy) func(*Config)   { return func(c *Config) { c.Policy = p } }
func withQueueSize(n int) func(*Config)   { return func(c *Config) { c.QueueSize = n } }
func withMaxMachines(n int) func(*Config) { return func(c *Config) { c.MaxMachines = n } }

// pass moves the clock, and returns the new time.
func (f *fixture) pass(d int64) int64 { return f.clock.Add(d) }

// woken returns how many idle machines have been sent something.
func (f *fixture) woken() (n int) {
	for _, m := range f.dormant {
		n += len(m.wake)
	}
	return n
}

// backloggedGroup returns a new group that has a task in its global queue.
func (f *fixture) backloggedGroup(limits Limits) *Group {
	g := f.root.newChild("", limits)
	queueGlobally(g, 1)
	g.list()
	return g
}

// running returns a task that m is running. Its first switch comes straight back.
func (f *fixture) running(m *machine, id int) *Task {
	t := &Task{rt: f.Runtime}
	putToSleep(&m.base)
	t.stack.Adopt(engine.Goroutine)
	letGo(&t.stack)
	m.dispatch(t, numbered(id))
	return t
}

// parked returns a task that last ran on m.
func (f *fixture) parked(m *machine, id int) *Task {
	current := m.p.running
	t := f.running(m, id)
	t.step(eventPark)
	putToSleep(&t.stack)
	m.p.running = current
	return t
}

// withNext returns a busy machine that has the given task in its next slot.
func (f *fixture) withNext(id int) *machine {
	m := f.busyMachine()
	m.p.lane.putNext(f.parked(m, id), 0)
	return m
}

// putToSleep makes s Asleep, though it has no goroutine.
func putToSleep(s *engine.Stack) {
	var successor engine.Stack
	s.Adopt(engine.Goroutine)
	s.SwitchTo(&successor)
	successor.Arrive()
}

// letGo ends the present sleep of s, or its next one.
func letGo(s *engine.Stack) { new(engine.Stack).Exit(s) }

func doNothing() {}

func numbered(id int) entry { return entry{fn: doNothing, ticket: Ticket(id) << originBits} }

// idOf returns 0 for no entry.
func idOf(e entry) int { return int(e.ticket.ID()) }

// upTo returns 1 to n.
func upTo(n int) (ids []int) {
	for i := range n {
		ids = append(ids, i+1)
	}
	return ids
}

func queueLocally(l *lane, ids ...int) {
	for _, id := range ids {
		l.push(&l.queue, numbered(id))
	}
}

func queueChildren(l *lane, ids ...int) {
	for _, id := range ids {
		l.push(l.children, numbered(id))
	}
}

func queueGlobally(g *Group, ids ...int) {
	for _, id := range ids {
		g.global.push(numbered(id))
	}
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func expectEntries(t *testing.T, what string, entries iter.Seq[entry], want ...int) {
	t.Helper()
	var got []int
	for e := range entries {
		got = append(got, idOf(e))
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// expectQueue checks l's queue, oldest first, and the size that thieves see.
func expectQueue(t *testing.T, l *lane, want ...int) {
	t.Helper()
	expectEntries(t, "the local queue", l.queue.All, want...)
	expect(t, "the lane's published size", int(l.size.Load()), l.len())
}

func expectGlobal(t *testing.T, g *Group, want ...int) {
	t.Helper()
	expectEntries(t, "the global queue", g.global.entries.All, want...)
	expect(t, "the global queue's published size", int(g.global.size.Load()), len(want))
}

func panics(f func()) (did bool) {
	defer func() { did = recover() != nil }()
	f()
	return false
}

func needEngine(t *testing.T, name string) {
	t.Helper()
	if engine.Name() != name {
		t.Skipf("only the %s engine does this", name)
	}
}

// An alarm is a timer that notes when it fires.
type alarm struct {
	timer timers.Timer[expirer]
	rung  bool
}

func setAlarm(h *timers.Heap[expirer], when int64) *alarm {
	a := new(alarm)
	a.timer.Value = a
	h.Add(&a.timer, when)
	return a
}

func (a *alarm) claim() bool   { return true }
func (a *alarm) fire(*machine) { a.rung = true }

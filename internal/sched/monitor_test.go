//go:build !modelcheck

package sched

import (
	"fmt"
	"iter"
	"os"
	"runtime"
	"testing"

	"github.com/gmp/gmp/internal/sched/engine"
)

type bodyFunc func()

func (f bodyFunc) Serve() { f() }

// block gives t a goroutine that has the given status until the test ends.
func (f *fixture) block(t *Task, status engine.Status) {
	began, ended := make(chan struct{}), make(chan struct{})
	f.t.Cleanup(func() { close(ended) })
	wait := func() { close(began); <-ended }
	body := wait
	switch status {
	case engine.Running, engine.Unknown:
		return // that is what a stack with no goroutine shows, on one engine and the other
	case engine.Syscall:
		r, w := openPipe(f.t)
		r.Fd() // which makes it blocking
		f.t.Cleanup(func() { w.Close() })
		body = func() { close(began); r.Read(make([]byte, 1)) }
	case engine.Paused:
		body = func() {
			next, _ := iter.Pull(func(func(int) bool) { wait() })
			next()
		}
	}
	t.stack.Start(engine.Goroutine, bodyFunc(body))
	letGo(&t.stack)
	for <-began; t.stack.Status() != status; {
		runtime.Gosched()
	}
}

func openPipe(t *testing.T) (r, w *os.File) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { w.Close(); r.Close() })
	return r, w
}

// A suspect is a task that the monitor has seen on the first processor.
type suspect struct {
	*Task
	mon *monitor
}

// suspect starts a task with the given status and, if its processor is wanted, queues another.
func (f *fixture) suspect(mon *monitor, status engine.Status, wanted bool) suspect {
	if status == engine.Unknown {
		needEngine(f.t, "portable")
	} else {
		needEngine(f.t, "fast")
	}
	t := f.running(f.busyMachine(), 1)
	f.block(t, status)
	if wanted {
		queueLocally(t.lane, 2)
	}
	mon.inspect(f.now(), true) // which retakes nothing while the clock is held
	return suspect{t, mon}
}

func (s suspect) isRetakenAt(now int64) bool {
	s.mon.retake(s.m.p, &s.mon.records[0], now)
	return s.m.p.owner != s.m
}

func (f *fixture) expectRetakenAfter(s suspect, moment int64) {
	f.t.Helper()
	if moment > 0 {
		expect(f.t, "retaken at first sight", s.isRetakenAt(f.now()), false)
		expect(f.t, "retaken just too soon", s.isRetakenAt(f.now()+moment-1), false)
	}
	expect(f.t, "retaken in time", s.isRetakenAt(f.pass(moment)), true)
}

func TestRetakeWaitsAccordingToTheBlockageAndTheDemand(t *testing.T) {
	for name, c := range map[string]struct {
		status engine.Status
		wanted bool
		moment int64
	}{
		"a wait, wanted":        {engine.Waiting, true, 0},
		"a wait":                {engine.Waiting, false, monitorTick},
		"a system call, wanted": {engine.Syscall, true, syscallMoment},
		"a system call":         {engine.Syscall, false, monitorTick},
		"a pause, wanted":       {engine.Paused, true, unsureTimeout},
		"unknown":               {engine.Unknown, false, unsureTimeout},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, 1)
			f.expectRetakenAfter(f.suspect(newMonitor(f.Runtime), c.status, c.wanted), c.moment)
		})
	}
}

func TestTaskInTheNextSlotWantsTheProcessorToo(t *testing.T) {
	f := newFixture(t, 1)
	s := f.suspect(newMonitor(f.Runtime), engine.Waiting, false)
	s.Ready(f.parked(s.m, 2))
	f.expectRetakenAfter(s, 0)
}

func TestRunningTaskIsNeverRetaken(t *testing.T) {
	f := newFixture(t, 1)
	s := f.suspect(newMonitor(f.Runtime), engine.Running, true)
	for range 2 {
		expect(t, "retaken", s.isRetakenAt(f.pass(100*unsureTimeout)), false)
	}
}

func TestOnlyASystemCallIsRefusedAtMaxMachines(t *testing.T) {
	for status, refused := range map[engine.Status]bool{engine.Syscall: true, engine.Waiting: false, engine.Paused: false} {
		f := newFixture(t, 1, withMaxMachines(1))
		s := f.suspect(newMonitor(f.Runtime), status, true)
		s.mon.records[0].blockedAt = f.now()
		expect(t, fmt.Sprint("retaken with status ", status), s.isRetakenAt(f.pass(unsureTimeout)), !refused)
		expect(t, "recorded as refused", s.mon.records[0].refused, refused)
	}
}

func TestUnsureTimeoutHalvesInARunOfHandoffs(t *testing.T) {
	f := newFixture(t, 1)
	f.spinning.Add(1) // so that the processor stays idle for the next task
	mon := newMonitor(f.Runtime)
	for moment := unsureTimeout; moment > unsureFloor/4; moment /= 2 {
		f.expectRetakenAfter(f.suspect(mon, engine.Unknown, true), max(moment, unsureFloor))
	}
}

func TestMonitorPollsForAWhileAfterAHandoff(t *testing.T) {
	f := newFixture(t, 1)
	s := f.suspect(newMonitor(f.Runtime), engine.Waiting, true)
	expect(t, "polling before it", s.mon.inspect(f.now(), true), false)
	f.expectRetakenAfter(s, 0)
	looks := 1
	for looks <= watchPolls && s.mon.inspect(f.now(), false) {
		looks++
	}
	expect(t, "looks without sleeping", looks, watchPolls)
}

func TestMonitorFlagsATaskThatReadsNoClockForATick(t *testing.T) {
	f := newFixture(t, 1)
	mon, task := newMonitor(f.Runtime), f.running(f.withNext(1), 2)
	flaggedAt := func(now int64) bool {
		mon.inspect(now, true)
		return task.m.interrupt.Load() == raised
	}
	expect(t, "flagged at first sight", flaggedAt(f.now()), false)
	f.pass(monitorTick)
	task.Settle()
	expect(t, "flagged after a clock read", flaggedAt(f.now()), false)
	expect(t, "flagged within a tick", flaggedAt(f.pass(monitorTick-1)), false)
	expect(t, "flagged after a tick", flaggedAt(f.pass(1)), true)
	expect(t, "its lane counts as served", task.lane.served.Load(), 0)
	expectQueue(t, task.lane, 1)
}

func TestTaskThatIsSeenRunningBeginsItsNextBlockageAfresh(t *testing.T) {
	f := newFixture(t, 1)
	s := f.suspect(newMonitor(f.Runtime), engine.Running, true)
	s.mon.records[0].blockedAt = f.now()
	s.isRetakenAt(f.pass(monitorTick))
	f.block(s.Task, engine.Syscall)
	f.expectRetakenAfter(s, syscallMoment)
}

func TestMonitorPollsASystemCallOnlyIfItsProcessorIsWanted(t *testing.T) {
	for _, wanted := range []bool{false, true} {
		f := newFixture(t, 1)
		s := f.suspect(newMonitor(f.Runtime), engine.Syscall, wanted)
		s.isRetakenAt(f.now())
		expect(t, "polling", s.mon.inspect(f.now(), false), wanted)
	}
}

func TestTrimRemovesClosedGroupsOnceAPeriod(t *testing.T) {
	f := newFixture(t, 1)
	mon := newMonitor(f.Runtime)
	mon.trim(f.now())
	g := f.root.newChild("", Limits{Weight: 1})
	g.Close()
	mon.trim(f.pass(retireAfter - 1))
	expect(t, "removed within the period", g.removed.Load(), false)
	mon.trim(f.pass(1))
	expect(t, "removed after it", g.removed.Load(), true)
}

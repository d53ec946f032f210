//go:build !modelcheck

package sched

import (
	"runtime"
	"sync/atomic"
	"testing"
)

// newCrowdedFixture has Go run one thread, so that a busy processor leaves none idle.
func newCrowdedFixture(t *testing.T, procs int) *fixture {
	old := runtime.GOMAXPROCS(1)
	t.Cleanup(func() { runtime.GOMAXPROCS(old) })
	return newFixture(t, procs, func(c *Config) { c.PollerYield = true })
}

func (m *machine) yieldsAt(now int64) bool {
	before := lastYield.Load()
	m.yieldThread(now)
	return lastYield.Load() != before
}

func TestBusyProcessorYieldsItsThreadOnceAnInterval(t *testing.T) {
	f := newCrowdedFixture(t, 1)
	m := f.busyMachine()
	expect(t, "at first", m.yieldsAt(f.now()), true)
	expect(t, "within the interval", m.yieldsAt(f.pass(yieldInterval-1)), false)
	expect(t, "after it", m.yieldsAt(f.pass(1)), true)
}

func TestTranslatedProgramYieldsRarelyUnlessItHandsOff(t *testing.T) {
	WholeProgram(new(uint32), doNothing)
	defer WholeProgram(nil, nil)
	f := newCrowdedFixture(t, 1)
	m := f.busyMachine()
	expect(t, "at first", m.yieldsAt(f.pass(2*handoffMemory)), true)
	expect(t, "after the usual interval", m.yieldsAt(f.pass(yieldInterval)), false)
	expect(t, "after the rare one", m.yieldsAt(f.pass(rareYieldInterval)), true)
	f.detached.addedAt.Store(f.now())
	expect(t, "after a hand-off", m.yieldsAt(f.pass(yieldInterval)), true)
}

func TestNoThreadIsYieldedIfOneIsIdleOrThatIsSwitchedOff(t *testing.T) {
	f := newCrowdedFixture(t, 1)
	m := f.busyMachine()
	f.goMaxProcs.Store(2)
	expect(t, "with an idle thread", m.yieldsAt(f.now()), false)
	f.goMaxProcs.Store(1)
	f.cfg.PollerYield = false
	expect(t, "switched off", m.yieldsAt(f.pass(yieldInterval)), false)
}

func TestYieldGivesWayToAnotherOnlyOnce(t *testing.T) {
	f := newCrowdedFixture(t, 3)
	first, second, third := f.busyMachine(), f.busyMachine(), f.busyMachine()
	first.yieldThread(f.now())
	expect(t, "just after the first", second.yieldsAt(f.pass(1)), false)
	expect(t, "a third, well after it", third.yieldsAt(f.pass(yieldSpacing-1)), true)
	expect(t, "just after the third", second.yieldsAt(f.pass(1)), true)
}

func TestLongYieldIsChargedToNobodyAndFollowedByAsMuchWork(t *testing.T) {
	const took = 10 * yieldInterval
	f := newCrowdedFixture(t, 1)
	m, began := f.busyMachine(), f.now()
	f.pass(took) // to the machine, this is time that passes within the call
	expect(t, "the time when it is done", m.yieldThread(began), f.now())
	expect(t, "the time charged", m.p.charge(f.now(), nil).ran, 0)
	expect(t, "the slice used", f.now()-m.p.slice, 0)
	expect(t, "it yields sooner", m.yieldsAt(f.pass(took-1)), false)
	expect(t, "it yields then", m.yieldsAt(f.pass(1)), true)
}

func TestPollerYieldLetsInAGoroutineThatWaitsForIO(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there a yield is only Gosched")
	}
	f := newCrowdedFixture(t, 1)
	m := f.busyMachine()
	r, w := openPipe(t)
	var arrived atomic.Bool
	reading := make(chan struct{})
	go func() {
		close(reading) // it keeps the only thread until it waits
		r.Read(make([]byte, 1))
		arrived.Store(true)
	}()
	<-reading
	w.Write([]byte{0})
	for range 2 { // the first makes it runnable, but Go may still resume us ahead of it
		m.maintain(f.pass(yieldInterval))
	}
	expect(t, "it has read", arrived.Load(), true)
}

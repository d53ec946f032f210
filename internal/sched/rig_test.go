package sched

import (
	"math/rand/v2"
	"sync/atomic"
)

// What the direct tests and the model tests share.

// rigConfig has queues so small that a few tasks fill them.
func rigConfig(procs int) Config {
	return Config{
		Policy:      DefaultPolicy,
		Procs:       procs,
		MaxMachines: DefaultMaxMachines,
		QueueSize:   4,
		StealAmount: StealHalfDown,
	}
}

// newRiggedRuntime returns a runtime with a held clock, fixed seeds, and no monitor, whose
// wakeIfNeeded would hide a lost wake-up.
func newRiggedRuntime(cfg Config, clock *atomic.Int64) *Runtime {
	rt := newRuntime(cfg)
	rt.HoldClock(clock)
	rt.seeds = rand.New(rand.NewPCG(1, 1))
	rt.SetProcs(cfg.Procs)
	for _, p := range rt.processors() {
		p.laneOf(rt.root)
	}
	return rt
}

// busyMachine returns a machine with no goroutine, in the middle of the root group's turn.
func (rt *Runtime) busyMachine() *machine {
	m := &machine{rt: rt}
	m.acquire(rt.takeIdleProc(nil), nil)
	m.p.beginTurn(rt.root, rt.now())
	return m
}

// giveUpProcessor undoes busyMachine.
func (m *machine) giveUpProcessor() {
	m.p.endTurn(m.rt.now())
	m.p.setOwner(nil)
	m.rt.putIdleProc(m.p)
}

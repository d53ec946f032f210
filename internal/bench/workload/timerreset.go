package workload

import (
	"time"

	"github.com/gmp/gmp"
)

const (
	timerOwners    = 8
	timersPerOwner = 128
	distantTimeout = time.Hour
)

// Timeouts are pushed back and never reached, as a server's are on busy connections.
// At the end each is made to fire, to show that it still works. The answer counts
// the resets that found their timer pending.
var timerReset = Workload{
	Name:         "timerreset",
	Size:         150_000,
	Describe:     describe("8 tasks that each make %d resets among 128 pending timers"),
	Demand:       fixedTasks(timerOwners + 1),
	Operations:   each("reset", timerOwners),
	Want:         func(n int) uint64 { return timerOwners * uint64(n) },
	OnGoroutines: func(n int) uint64 { return timerOwning(n, resetOnGoroutines).onGoroutines() },
	OnGMP:        asTask(func(n int) uint64 { return timerOwning(n, resetOnGMP).onGMP() }),
}

func timerOwning(n int, reset func(n int) uint64) batch {
	return batch{tasks: timerOwners, rounds: 1, task: func(int) uint64 { return reset(n) }}
}

func resetOnGoroutines(n int) (pending uint64) {
	timers := make([]*time.Timer, timersPerOwner)
	for i := range timers {
		timers[i] = time.NewTimer(distantTimeout)
	}
	for i := range n {
		if timers[i%timersPerOwner].Reset(distantTimeout) {
			pending++
		}
	}
	for _, t := range timers {
		t.Reset(0)
	}
	for _, t := range timers {
		<-t.C
	}
	return pending
}

func resetOnGMP(n int) (pending uint64) {
	timers := make([]*gmp.Timer, timersPerOwner)
	for i := range timers {
		timers[i] = gmp.NewTimer(distantTimeout)
	}
	for i := range n {
		if timers[i%timersPerOwner].Reset(distantTimeout) {
			pending++
		}
	}
	for _, t := range timers {
		t.Reset(0)
	}
	for _, t := range timers {
		t.C.Recv()
	}
	return pending
}

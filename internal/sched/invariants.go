package sched

import (
	"fmt"
	"sync/atomic"

	"github.com/gmp/gmp/internal/sched/engine"
)

// These checks run in race builds and under the model checker. They use sync/atomic
// itself, so as to add no fences or scheduling points to what is being checked.

// A state is where a stack is in its life. It is kept only for the checks: the
// scheduler itself knows a task's state by where the task is.
type state int32

const (
	stateIdle    state = iota // no task; owned by a pool
	stateRunning              // owned by its machine
	stateWoken                // readied on its way to parking; still its machine's
	stateParked               // owned by whatever it waits for
	stateQueued               // owned by a run queue
)

type event uint8

const (
	eventDispatch event = iota // by a machine that holds a processor
	eventPark                  // by the task
	eventReady                 // by whoever claimed its waiter, or by itself to yield
	eventFinish                // by the task
)

type transition struct {
	from state
	by   event
}

var transitions = map[transition]state{
	{stateIdle, eventDispatch}:   stateRunning,
	{stateQueued, eventDispatch}: stateRunning,
	{stateRunning, eventPark}:    stateParked,
	{stateRunning, eventReady}:   stateWoken,
	{stateRunning, eventFinish}:  stateIdle,
	{stateWoken, eventPark}:      stateQueued,
	{stateParked, eventReady}:    stateQueued,
}

func (t *Task) step(e event) {
	if checked && t.rt.director == nil { // a director can unwind a task in any state
		t.checkStep(e)
	}
}

func (t *Task) checkStep(e event) {
	for {
		from := t.state.Load()
		to, ok := transitions[transition{state(from), e}]
		if !ok {
			panic(fmt.Sprintf("gmp: internal error: event %d in task state %d", e, from))
		}
		if t.state.CompareAndSwap(from, int32(to)) {
			return
		}
	}
}

// ranksHeld has each goroutine's set of ranks. An empty set is left behind for
// the next goroutine at that address, which is as good as none.
var ranksHeld engine.Registry[atomic.Uint32]

func heldByCaller() *atomic.Uint32 {
	if !engine.Fast() {
		return new(atomic.Uint32) // finding the caller is too slow there
	}
	if ranksHeld.Get() == nil {
		ranksHeld.Set(new(atomic.Uint32))
	}
	return ranksHeld.Get()
}

func (r rank) checkAcquire() {
	if held := heldByCaller().Or(1 << r); held>>r != 0 {
		panic(fmt.Sprintf("gmp: internal error: lock of rank %d taken while holding %05b", r, held))
	}
}

func (r rank) checkRelease() { heldByCaller().And(^uint32(1 << r)) }

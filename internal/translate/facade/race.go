package facade

import (
	"unsafe"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/race"
)

// The happens-before edges of channels, as Go's runtime gives them to the detector. See package race.

//go:linkname raceRuntime gmp.raceRuntime
var raceRuntime race.Runtime

//go:linkname raceEnterHook gmp.raceEnter
var raceEnterHook func() uintptr

//go:linkname raceLeaveHook gmp.raceLeave
var raceLeaveHook func(uintptr)

// importsGmp is set by the linker. The edges of gmp's own primitives are in their instrumentation, so they are lost with it.
var importsGmp string

func beginRaceDetection() {
	if race.Enabled {
		race.UseContexts(raceRuntime)
		raceEnterHook = func() uintptr { return uintptr(race.Enter()) }
		raceLeaveHook = func(was uintptr) { race.Leave(race.Context(was)) }
		stageState.stage.Ordered = importsGmp != ""
	}
}

// RaceErrors is Errors of internal/race, for package testing. It counts only those between tests: the worker reports the others.
func RaceErrors() int {
	if Worker == nil {
		return 0
	}
	return Worker.StrayRaces()
}

// channelEdges has an address for each place in a channel's buffer.
type channelEdges struct {
	places          []byte
	sends, receives int
}

// mostPlaces bounds that. A larger buffer shares them, which orders a little more.
const mostPlaces = 1 << 12

func (e *channelEdges) place(a address, count *int) *byte {
	if e.places == nil {
		e.places = make([]byte, min(max(cap(channelAt[struct{}](a)), 2), mostPlaces))
	}
	*count++
	return &e.places[*count%min(cap(channelAt[struct{}](a)), mostPlaces)]
}

func edgesOf(b *bucket) *channelEdges { return &(*channelState)(unsafe.Pointer(b)).edges }

// pass is one operation on a buffer, of the caller's or, if t is not nil, of that parked task's.
func pass(t *sched.Task, place *byte) {
	if t != nil {
		if t.Context() == 0 {
			return
		}
		defer race.Leave(race.Become(t.Context()))
	}
	race.Acquire(place)
	race.Release(place)
}

// meet orders each of the caller and a parked task after the other.
func meet(parked *sched.Task) {
	if parked == nil {
		return
	}
	place := new(byte)
	race.Release(place)
	pass(parked, place)
	race.Acquire(place)
}

// noteSend follows one that has succeeded, and has perhaps woken a receiver.
func noteSend(b *bucket, a address, receiver *sched.Task) {
	if !race.HasContexts() {
		return
	}
	race.Read(&(*record)(a).buffer) // which close writes
	if e := edgesOf(b); cap(channelAt[struct{}](a)) == 0 {
		meet(receiver)
	} else if pass(nil, e.place(a, &e.sends)); receiver != nil {
		pass(receiver, e.place(a, &e.receives))
	}
}

// noteReceive follows one that has got a value, and has perhaps woken a sender.
func noteReceive(b *bucket, a address, sender *sched.Task) {
	if !race.HasContexts() {
		return
	}
	if e := edgesOf(b); cap(channelAt[struct{}](a)) == 0 {
		meet(sender)
	} else if pass(nil, e.place(a, &e.receives)); sender != nil {
		pass(sender, e.place(a, &e.sends))
	}
}

// noteClosed follows a receive that has found the channel closed. Go's own has the edge.
func noteClosed(a address) {
	if !race.HasContexts() {
		return
	}
	select {
	case <-channelAt[struct{}](a):
	default:
	}
}

//go:build (amd64 || arm64) && !purego

package engine

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"slices"
	"sync"
)

// calibrate finds the layout of a goroutine's record by experiment, so that no
// table of Go versions is needed: it puts goroutines in known states and keeps
// the offsets that agree. It fails unless exactly one is left for each field.
func calibrate() error {
	// The collector can stop a probe at the wrong moment, and numbers can coincide,
	// so a result counts only when it has come three times in a row.
	err, agreed := errors.New("the experiments disagree"), 0
	for range 50 {
		var attempt sync.WaitGroup
		var latest layout
		var failure error
		attempt.Go(func() { latest, failure = measure() }) // not the caller, which may be locked to its thread
		if attempt.Wait(); failure != nil {
			err = failure
			continue
		}
		if latest != found {
			found, agreed = latest, 0
		}
		if agreed++; agreed == 3 {
			attempt.Go(func() {
				err = checkSeats()
				if err == nil {
					foundPull.Store(measurePull())
					foundPanic.Store(measurePanic())
					foundActivity.Store(measureActivity())
				}
			})
			attempt.Wait()
			break
		}
	}
	return err
}

func measure() (l layout, err error) {
	g := getg()
	word := func(offset uintptr) bool { return wordAt(g, offset) != 0 }
	flag := func(offset uintptr) bool { return byteAt(g, offset) != 0 }
	plain := context.Background()
	labelled := pprof.WithLabels(plain, pprof.Labels("gmp", "probe"))

	locked := follows(offsets(8), word, runtime.LockOSThread, runtime.UnlockOSThread)
	labels := follows(offsets(8), word,
		func() { pprof.SetGoroutineLabels(labelled) }, func() { pprof.SetGoroutineLabels(plain) })
	fault := follows(offsets(1), flag,
		func() { debug.SetPanicOnFault(true) }, func() { debug.SetPanicOnFault(false) })
	self := GoroutineID()
	id := keep(offsets(8), func(offset uintptr) bool { return uint64(wordAt(g, offset)) == self })
	status := keep(offsets(4), func(offset uintptr) bool { return statusAt(g, offset) == running })
	status, reason, ordinary := observeWaits(status)

	only := func(field string, candidates []uintptr) uintptr {
		if len(candidates) != 1 {
			err = errors.Join(err, fmt.Errorf("a goroutine's %s could be at any of %v", field, candidates))
			return 0
		}
		return candidates[0]
	}
	l = layout{
		status:   only("status", status),
		reason:   only("wait reason", reason),
		locked:   only("locked thread", locked),
		labels:   only("profiler labels", labels),
		fault:    only("panic-on-fault flag", fault),
		id:       only("number", id),
		ordinary: ordinary,
	}
	return l, err
}

func offsets(step uintptr) (all []uintptr) {
	for offset := uintptr(0); offset < searched; offset += step {
		all = append(all, offset)
	}
	return all
}

// searched bounds the reads. A record has been larger in every Go release that
// has iter.Pull.
const searched = 384

func keep(candidates []uintptr, fits func(uintptr) bool) []uintptr {
	return slices.DeleteFunc(slices.Clone(candidates), func(offset uintptr) bool { return !fits(offset) })
}

// follows keeps the offsets that are set by on and cleared by off.
func follows(candidates []uintptr, isSet func(uintptr) bool, on, off func()) []uintptr {
	for range 4 {
		on()
		candidates = keep(candidates, isSet)
		off()
		candidates = keep(candidates, func(offset uintptr) bool { return !isSet(offset) })
	}
	return candidates
}

// checkSeats passes control round three stacks, so that each seat is entered by
// goroutines other than the two that iter.Pull expects, and retires two of them.
func checkSeats() (err error) {
	defer func() {
		if v := recover(); v != nil {
			err = fmt.Errorf("iter.Pull refuses a third party: %v", v)
		}
	}()
	var a, b, c relay
	a.to, b.to, c.to = &b, &c, &a
	b.Start(Coroutine, &b)
	c.Start(Coroutine, &c)
	const laps = 3
	for range laps {
		a.pass()
	}
	b.to, c.to = nil, nil
	var r Retirement
	if b.passes != laps || c.passes != laps || !r.Add(&b.Stack) || !r.Add(&c.Stack) {
		return errors.New("iter.Pull does not switch symmetrically")
	}
	r.Run()
	if b.self.g == c.self.g || b.self.g == getg() {
		return errors.New("goroutines have no distinct addresses")
	}
	return nil
}

type relay struct {
	Stack
	to     *relay
	passes int
}

func (r *relay) Serve() {
	for r.Arrive(); r.to != nil; {
		r.pass()
	}
}

func (r *relay) pass() {
	r.passes++
	r.SwitchTo(&r.to.Stack)()
	r.Arrive()
}

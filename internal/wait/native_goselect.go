package wait

import (
	"reflect"
	"time"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/atomics"
)

// A goSelect is the native cases of a select, as one select of Go's. Each task reuses one.
//
// A select statement's types are fixed when it is compiled. Ours has room for one case of
// any type, and for a receive of each of the two types that most often come with it. More
// than that takes package reflect, which allocates.
type goSelect struct {
	all    []placed
	fits   bool // the next three are all the cases
	host   placed
	signal receiver[struct{}]
	clock  receiver[time.Time]

	claims <-chan sched.Outcome
	expiry <-chan time.Time // timer's, while there is a deadline
	timer  *time.Timer
	cases  []reflect.SelectCase
}

// A placed is a native case and its position in the select.
type placed struct {
	Native
	slot int
}

// A receiver is a placed of a known type. The zero value is never ready.
type receiver[T any] struct {
	native[T]
	slot int
}

// An ending is what came of a goSelect. If it is zero, nothing was ready or the deadline has come.
type ending struct {
	verdict Verdict
	slot    int           // that was performed, if verdict is Done
	claim   sched.Outcome // of a partner
}

func performed(slot int) ending { return ending{verdict: Done, slot: slot} }

func (r *receiver[T]) received(v T, ok bool) ending {
	r.store(v, ok)
	return performed(r.slot)
}

// adopt reports whether r was free, and is now c.
func (r *receiver[T]) adopt(c placed) bool {
	n, fits := c.Native.(*native[T])
	if !fits || n.from == nil || r.from != nil {
		return false
	}
	*r = receiver[T]{*n, c.slot}
	return true
}

// arrange takes the cases by position, with nil for those that are not native.
func (g *goSelect) arrange(natives []Native) {
	g.fits = !atomics.Modelled // the model checker cannot see into a select statement
	for slot, n := range natives {
		if n == nil {
			continue
		}
		c := placed{n, slot}
		g.all = append(g.all, c)
		if !g.signal.adopt(c) && !g.clock.adopt(c) {
			g.fits = g.fits && g.host.Native == nil
			g.host = c
		}
	}
}

// drop lets go of the cases, which may hold the user's data.
func (g *goSelect) drop() {
	clear(g.all)
	clear(g.cases)
	*g = goSelect{all: g.all[:0], cases: g.cases[:0], timer: g.timer}
}

// startTimer makes the next wait end after d.
func (g *goSelect) startTimer(d time.Duration) {
	if g.timer == nil {
		g.timer = time.NewTimer(d)
	} else {
		g.timer.Reset(d)
	}
	g.expiry = g.timer.C
}

func (g *goSelect) stopTimer() {
	if g.expiry != nil && !g.timer.Stop() && len(g.expiry) > 0 {
		<-g.expiry // under GODEBUG=asynctimerchan=1
	}
	g.expiry = nil
}

// noHost hosts a select in which every case is a signal or a clock.
var noHost native[struct{}]

// run does not panic, since the caller has locks to release or waiters to take back.
func (g *goSelect) run(block bool) (e ending) {
	defer func() {
		if recover() != nil {
			e = ending{verdict: Broken}
		}
	}()
	switch {
	case !g.fits:
		return g.runReflected(block)
	case g.host.Native == nil:
		return noHost.host(g, block)
	}
	return g.host.host(g, block)
}

// mostNatives is as many cases as reflect.Select takes, less claims and expiry.
const mostNatives = 1<<16 - 2

func (g *goSelect) runReflected(block bool) ending {
	g.cases = g.cases[:0]
	for _, c := range g.all {
		g.cases = append(g.cases, c.reflected())
	}
	if block {
		g.cases = append(g.cases, receiveFrom(g.claims), receiveFrom(g.expiry))
	} else {
		g.cases = append(g.cases, reflect.SelectCase{Dir: reflect.SelectDefault})
	}
	switch i, v, ok := atomics.Select(g.cases); {
	case i < len(g.all):
		g.all[i].collect(v, ok)
		return performed(g.all[i].slot)
	case i == len(g.all) && block:
		return ending{claim: sched.Outcome(v.Int())}
	}
	return ending{}
}

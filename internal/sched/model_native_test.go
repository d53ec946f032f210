//go:build modelcheck

package sched_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/verify/modelcheck"
)

// tryNatively is a select of a send and a default, as the checker can see it.
func tryNatively(c chan int, v int) bool {
	chosen, _, _ := modelcheck.Select([]reflect.SelectCase{
		{Dir: reflect.SelectSend, Chan: reflect.ValueOf(c), Send: reflect.ValueOf(v)},
		{Dir: reflect.SelectDefault},
	})
	return chosen == 0
}

// A mixed is a select that receives from a native channel, which is case 0, or from one of gmp's.
type mixed struct {
	native      chan int
	ours        [2]*gmp.Chan[int]
	chosen, got int
}

func newMixed(nativeCapacity int) *mixed {
	return &mixed{native: make(chan int, nativeCapacity), ours: [2]*gmp.Chan[int]{gmp.NewChan[int](0), gmp.NewChan[int](0)}}
}

func (m *mixed) run() {
	m.chosen = gmp.Select(gmp.RecvCase(m.native, &m.got, nil), m.ours[0].RecvCase(&m.got, nil), m.ours[1].RecvCase(&m.got, nil))
}

// The sender to case i sends 10+i.
func (m *mixed) try(i int, sent *[3]bool) func() {
	return func() {
		if i == 0 {
			sent[i] = tryNatively(m.native, 10)
		} else {
			sent[i] = m.ours[i-1].TrySend(10 + i)
		}
	}
}

func (m *mixed) outcome(sent [3]bool) string {
	expect("the value received", m.got, 10+m.chosen)
	for i := range sent {
		expect(fmt.Sprint("whether the sender to case ", i, " has sent"), sent[i], i == m.chosen)
	}
	return fmt.Sprint("case ", m.chosen)
}

func TestModelMixedSelect(t *testing.T) {
	// One of the tries must find a select that is waiting already.
	sched.Model(t, "against three tries", 1, func(*sched.Rig) string {
		m := newMixed(0)
		var sent [3]bool
		modelcheck.Go(m.run)
		modelcheck.Race(m.try(0, &sent), m.try(1, &sent), m.try(2, &sent))
		return m.outcome(sent)
	}, "case 0", "case 1", "case 2")

	sched.Model(t, "as it begins to wait", 1, func(*sched.Rig) string {
		m := newMixed(1)
		var sent [3]bool
		modelcheck.Race(m.run, func() { tryNatively(m.native, 10) }, m.try(1, &sent))
		sent[0] = len(m.native) == 0
		return m.outcome(sent)
	}, "case 0", "case 1")

	sched.Model(t, "twice, against a close", 1, func(*sched.Rig) (outcome string) {
		native, ours := make(chan int, 1), gmp.NewChan[int](0)
		cases := []gmp.Case{gmp.RecvCase(native, nil, nil), ours.RecvCase(nil, nil)}
		modelcheck.Race(func() { outcome = fmt.Sprint(gmp.Select(cases...), gmp.Select(cases...)) },
			func() { tryNatively(native, 10) }, ours.Close)
		return outcome
	}, "0 1", "1 0", "1 1")

	sched.Model(t, "two that can meet on either kind", 1, func(*sched.Rig) string {
		native, ours := make(chan int), gmp.NewChan[int](0)
		var first, second, got int
		values := [2]int{10, 11}
		modelcheck.Race(
			func() { first = gmp.Select(gmp.SendCase(native, &values[0]), ours.RecvCase(&got, nil)) },
			func() { second = gmp.Select(gmp.RecvCase(native, &got, nil), ours.SendCase(&values[1])) })
		expect("the second's case", second, first)
		expect("the value received", got, values[first])
		return either(first == 0, "natively", "on gmp's")
	}, "natively", "on gmp's")

	inTask := func(m *mixed) func() {
		return func() {
			m.run()
			expect("whether it holds a processor", sched.Current().HoldsProcessor(), true)
		}
	}

	sched.Model(t, "in a task", 1, func(r *sched.Rig) string {
		m := newMixed(0)
		var sent [3]bool
		r.Park("selector", inTask(m))
		modelcheck.Race(m.try(0, &sent), m.try(1, &sent))
		return m.outcome(sent)
	}, "case 0", "case 1")

	// The sender may wait for the selector while it holds its processor's lock by the shortcut.
	sched.OnePreemptionFewer(t)
	sched.Model(t, "against a task and the monitor", 2, func(r *sched.Rig) string {
		m := newMixed(0)
		r.Hold("selector", inTask(m))
		sender := r.Hold("sender", func() { m.ours[0].Send(11) })
		modelcheck.Race(r.HandOff(sender))
		return m.outcome([3]bool{1: true})
	}, "case 1")
}

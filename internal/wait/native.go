package wait

import (
	"reflect"

	"github.com/gmp/gmp/internal/sched/atomics"
)

// A Native is a case on one of Go's own channels. Like a Case, it keeps no state of the
// select. Its methods call no user's code and do not panic, unless noted.
type Native interface {
	// try proceeds if it can.
	try() Verdict
	// host runs g as a select statement, with this as the case of any type. It panics
	// if that sends on a closed channel.
	host(g *goSelect, block bool) ending
	reflected() reflect.SelectCase
	// collect ends a reflected case that was chosen.
	collect(v reflect.Value, ok bool)
}

// NativeRecv returns a case that receives from c, which is not nil. v and ok may be nil.
func NativeRecv[T any](c <-chan T, v *T, ok *bool) Native {
	return &native[T]{from: c, value: v, ok: ok}
}

// NativeSend returns a case that sends *v on c, which is not nil.
func NativeSend[T any](c chan<- T, v *T) Native { return &native[T]{to: c, value: v} }

// A native has one of from and to. With neither, it is never ready.
type native[T any] struct {
	from  <-chan T
	to    chan<- T
	value *T
	ok    *bool
}

func (n *native[T]) store(v T, ok bool) {
	if n.value != nil {
		*n.value = v
	}
	if n.ok != nil {
		*n.ok = ok
	}
}

func (n *native[T]) try() Verdict {
	if atomics.Modelled { // as in arrange
		g := goSelect{all: []placed{{n, 0}}}
		return g.run(false).verdict
	}
	if n.to != nil {
		return n.trySend()
	}
	select {
	case v, ok := <-n.from:
		n.store(v, ok)
		return Done
	default:
		return NotYet
	}
}

func (n *native[T]) trySend() (v Verdict) {
	defer func() {
		if recover() != nil {
			v = Broken
		}
	}()
	select {
	case n.to <- *n.value:
		return Done
	default:
		return NotYet
	}
}

func (n *native[T]) host(g *goSelect, block bool) ending {
	var out T
	if n.to != nil {
		out = *n.value
	}
	if !block {
		select {
		case n.to <- out:
			return performed(g.host.slot)
		case v, ok := <-n.from:
			n.store(v, ok)
			return performed(g.host.slot)
		case v, ok := <-g.signal.from:
			return g.signal.received(v, ok)
		case v, ok := <-g.clock.from:
			return g.clock.received(v, ok)
		default:
			return ending{}
		}
	}
	select {
	case n.to <- out:
		return performed(g.host.slot)
	case v, ok := <-n.from:
		n.store(v, ok)
		return performed(g.host.slot)
	case v, ok := <-g.signal.from:
		return g.signal.received(v, ok)
	case v, ok := <-g.clock.from:
		return g.clock.received(v, ok)
	case claim := <-g.claims:
		return ending{claim: claim}
	case <-g.expiry:
		return ending{}
	}
}

func (n *native[T]) reflected() reflect.SelectCase {
	if n.to != nil {
		return reflect.SelectCase{Dir: reflect.SelectSend, Chan: reflect.ValueOf(n.to), Send: reflect.ValueOf(n.value).Elem()}
	}
	return receiveFrom(n.from)
}

func receiveFrom[T any](c <-chan T) reflect.SelectCase {
	return reflect.SelectCase{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(c)}
}

func (n *native[T]) collect(v reflect.Value, ok bool) {
	if n.from != nil {
		received, _ := reflect.TypeAssert[T](v) // it fails only for a nil interface, which is then the result
		n.store(received, ok)
	}
}

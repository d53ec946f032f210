package facade

import (
	"reflect"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/wait"
)

// GmpSend is gmp.Send.
func GmpSend[T any](c chan<- T, v T) { To(c).Send(v) }

// GmpRecv is gmp.Recv.
func GmpRecv[T any](c <-chan T) (T, bool) { return FromAny(c).RecvOK() }

// An adopted is a native case of a gmp.Select. Nobody tells it when that ends, so it
// delivers its own result, and watches nothing between waits.
type adopted struct {
	reflecting
	collect func(v reflect.Value, ok bool)
}

func adopt(c reflect.SelectCase, collect func(reflect.Value, bool)) wait.Case {
	a := &adopted{collect: collect}
	a.of(c)
	return a
}

func (a *adopted) Try(t *sched.Task) (wait.Verdict, *sched.Task) {
	verdict, woken := a.reflecting.Try(t)
	return a.deliver(verdict), woken
}

func (a *adopted) Dequeue(slot *wait.Slot) {
	a.unwatch()
	a.reflecting.Dequeue(slot)
}

func (a *adopted) Collect(slot *wait.Slot) wait.Verdict {
	a.unwatch()
	return a.deliver(a.reflecting.Collect(slot))
}

func (a *adopted) deliver(verdict wait.Verdict) wait.Verdict {
	if verdict == wait.Done {
		a.collect(a.value, a.ok)
	}
	return verdict
}

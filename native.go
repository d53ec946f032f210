package gmp

import (
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/wait"
)

// Send is c <- v, for a native channel. If a task has to wait, it hands off its
// processor at once, and gets one back before Send returns or panics.
func Send[T any](c chan<- T, v T) {
	if c == nil {
		parkForever(sched.OpSend)
	}
	t := sched.Enter(sched.OpSend, nil)
	select {
	case c <- v:
		return
	default:
	}
	t.HandOff(sched.OpSend)
	defer t.TakeProcessor()
	c <- v
	t.Waited()
}

// Recv is v, ok := <-c, for a native channel. If a task has to wait, it hands off its
// processor at once, and gets one back before Recv returns.
func Recv[T any](c <-chan T) (v T, ok bool) {
	if c == nil {
		parkForever(sched.OpRecv)
	}
	t := sched.Enter(sched.OpRecv, nil)
	select {
	case v, ok = <-c:
	default:
		t.HandOff(sched.OpRecv)
		v, ok = <-c
		t.TakeProcessor()
	}
	t.Waited()
	return v, ok
}

// SendCase is [Chan.SendCase] for a native channel. [RecvCase] says what it costs.
func SendCase[T any](c chan<- T, v *T) Case {
	if v == nil {
		panic("gmp: SendCase of a nil pointer")
	}
	if c == nil {
		return Case{}
	}
	return Case{native: wait.NativeSend(c, v)}
}

// RecvCase is [Chan.RecvCase] for a native channel.
//
// A [Select] that has a native case and has to wait costs a hand-off, whichever case
// ends the wait. So for a context or a timeout, prefer [DoneCase] and [After].
//
// A Select allocates nothing for one native case of any type, one that receives a
// struct{} and one that receives a time.Time. With more, it allocates whenever no case
// is ready. It panics if it has over 65,534.
func RecvCase[T any](c <-chan T, v *T, ok *bool) Case {
	if c == nil {
		return Case{}
	}
	return Case{native: wait.NativeRecv(c, v, ok)}
}

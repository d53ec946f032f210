package facade

import (
	"iter"
	"reflect"
	"slices"
	"time"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/race"
	"github.com/gmp/gmp/internal/wait"
)

// A Reflected stands in for a reflect.Value, for the methods that operate on channels or range over maps.
// Whatever is invalid is left to package reflect, which panics.
type Reflected struct{ v reflect.Value }

// Reflect begins an operation on v.
func Reflect(v reflect.Value) Reflected { return Reflected{v} }

// Send is reflect.Value.Send.
func (r Reflected) Send(x reflect.Value) {
	if c := (reflect.SelectCase{Dir: reflect.SelectSend, Chan: r.v, Send: x}); r.v.IsValid() && canSelect(c) {
		ReflectSelect([]reflect.SelectCase{c})
	} else {
		r.v.Send(x)
	}
}

// TrySend is reflect.Value.TrySend.
func (r Reflected) TrySend(x reflect.Value) bool {
	if c := (reflect.SelectCase{Dir: reflect.SelectSend, Chan: r.v, Send: x}); r.v.IsValid() && canSelect(c) {
		chosen, _, _ := ReflectSelect([]reflect.SelectCase{c, {Dir: reflect.SelectDefault}})
		return chosen == 0
	}
	return r.v.TrySend(x)
}

// Recv is reflect.Value.Recv.
func (r Reflected) Recv() (x reflect.Value, ok bool) {
	if c := (reflect.SelectCase{Dir: reflect.SelectRecv, Chan: r.v}); r.v.IsValid() && canSelect(c) {
		_, x, ok = ReflectSelect([]reflect.SelectCase{c})
		return x, ok
	}
	return r.v.Recv()
}

// TryRecv is reflect.Value.TryRecv.
func (r Reflected) TryRecv() (x reflect.Value, ok bool) {
	if c := (reflect.SelectCase{Dir: reflect.SelectRecv, Chan: r.v}); r.v.IsValid() && canSelect(c) {
		_, x, ok = ReflectSelect([]reflect.SelectCase{c, {Dir: reflect.SelectDefault}})
		return x, ok
	}
	return r.v.TryRecv()
}

// Close is reflect.Value.Close.
func (r Reflected) Close() {
	var a address
	if r.v.Kind() == reflect.Chan {
		a = r.v.UnsafePointer()
	}
	closeAt(sched.Enter(sched.OpClose, objectOf(a)), a, r.v.Close)
}

// Seq is reflect.Value.Seq.
func (r Reflected) Seq() iter.Seq[reflect.Value] {
	native := r.v.Seq()
	if r.v.Kind() == reflect.Map && staged {
		return func(yield func(reflect.Value) bool) { r.Seq2()(func(key, _ reflect.Value) bool { return yield(key) }) }
	} else if r.v.Kind() != reflect.Chan {
		return native
	}
	return func(yield func(reflect.Value) bool) {
		for x, ok := r.Recv(); ok && yield(x); {
			x, ok = r.Recv()
		}
	}
}

func canSelect(c reflect.SelectCase) bool {
	allows := func(dir reflect.ChanDir) bool {
		return c.Chan.Kind() == reflect.Chan && c.Chan.CanInterface() && c.Chan.Type().ChanDir()&dir != 0
	}
	switch c.Dir {
	case reflect.SelectSend:
		return !c.Chan.IsValid() || allows(reflect.SendDir) &&
			c.Send.IsValid() && c.Send.CanInterface() && c.Send.Type().AssignableTo(c.Chan.Type().Elem())
	case reflect.SelectRecv:
		return !c.Send.IsValid() && (!c.Chan.IsValid() || allows(reflect.RecvDir))
	}
	return c.Dir == reflect.SelectDefault && !c.Chan.IsValid() && !c.Send.IsValid()
}

// ReflectSelect is reflect.Select.
func ReflectSelect(cases []reflect.SelectCase) (chosen int, recv reflect.Value, recvOK bool) {
	const mostCases = 1 << 16
	isDefault := func(c reflect.SelectCase) bool { return c.Dir == reflect.SelectDefault }
	fallback := slices.IndexFunc(cases, isDefault)
	if len(cases) > mostCases || slices.ContainsFunc(cases[fallback+1:], isDefault) ||
		slices.ContainsFunc(cases, func(c reflect.SelectCase) bool { return !canSelect(c) }) {
		return reflect.Select(cases)
	}
	s, stored := Select(), make([]reflecting, len(cases))
	for i, c := range cases {
		if c.Chan.IsValid() && !c.Chan.IsNil() {
			s.add(stored[i].of(c))
		} else {
			s.add(nil)
		}
	}
	t := s.task
	chosen = s.run(fallback < 0)
	if chosen < 0 {
		return fallback, recv, false
	}
	if r := &stored[chosen]; !r.sends {
		t.Release()
		return chosen, r.value.Convert(r.value.Type()), r.ok // a copy, which cannot be set
	}
	return chosen, recv, false
}

// reflecting is sending or receiving, for an element type that is known only now.
type reflecting struct {
	operation
	c, value reflect.Value
}

func (r *reflecting) of(c reflect.SelectCase) *reflecting {
	elem, a := c.Chan.Type().Elem(), c.Chan.UnsafePointer()
	room := reflect.New(elem)
	// Refilling the buffer is a send, whatever the direction of c.
	r.c, r.value = reflect.NewAt(reflect.ChanOf(reflect.BothDir, elem), address(&a)).Elem(), room.Elem()
	r.bind(a, valuePtr(room.UnsafePointer()), c.Dir == reflect.SelectSend)
	if r.sends {
		r.value.Set(c.Send)
	} else if elem == reflect.TypeFor[struct{}]() {
		r.mayCloseOutside = FromAny(channelAt[struct{}](a)).mayCloseOutside()
	}
	return r
}

func (r *reflecting) at(p valuePtr) reflect.Value {
	return reflect.NewAt(r.value.Type(), address(p)).Elem()
}

func (r *reflecting) Try(t *sched.Task) (wait.Verdict, *sched.Task) {
	if r.sends {
		verdict, woken := unseen(r.offer)
		if verdict == wait.Done {
			noteSend(r.bucket, r.channel, woken)
		}
		return verdict, woken
	}
	if r.value.Type() == reflect.TypeFor[time.Time]() {
		r.timer = FromAny(channelAt[time.Time](r.channel)).timer()
	}
	if r.timer == nil {
		verdict, woken := unseen(r.take)
		if verdict == wait.Done && r.ok {
			noteReceive(r.bucket, r.channel, woken)
		}
		return verdict, woken
	}
	return r.tryTimer(t), nil
}

// unseen is for an attempt that copies between tasks by means of package reflect, which the race detector watches.
func unseen(try func() (wait.Verdict, *sched.Task)) (wait.Verdict, *sched.Task) {
	defer race.Leave(race.Enter())
	return try()
}

func (r *reflecting) offer() (wait.Verdict, *sched.Task) {
	if w := r.bucket.claimReceiver(r.channel); w != nil {
		r.at(w.Value).Set(r.value)
		w.OK = true
		return wait.Done, w.Task
	}
	if r.bucket.hasCloseWatcher(r.channel) {
		return offerPastCloseWatcher(r.channel), nil
	}
	return r.trySend(r.value), nil
}

func (r *reflecting) trySend(v reflect.Value) (verdict wait.Verdict) {
	defer func() {
		if recover() != nil {
			verdict = wait.Broken
		}
	}()
	if r.c.TrySend(v) {
		return wait.Done
	}
	return wait.NotYet
}

func (r *reflecting) take() (wait.Verdict, *sched.Task) {
	v, ok := r.c.TryRecv()
	r.ok = ok
	if ok {
		r.value.Set(v)
	} else if v.IsValid() { // closed
		return wait.Done, nil
	}
	w := r.bucket.claimSender(r.channel)
	switch {
	case w == nil && ok:
		return wait.Done, nil
	case w == nil:
		return wait.NotYet, nil
	case ok:
		w.OK = r.trySend(r.at(w.Value)) == wait.Done
	default:
		r.value.Set(r.at(w.Value))
		r.ok, w.OK = true, true
	}
	return wait.Done, w.Task
}

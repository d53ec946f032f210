package facade

import (
	"sync/atomic"
	"unsafe"

	"github.com/gmp/gmp/internal/sched/race"
)

// A record is the start of what a channel points to. Trying a channel natively would take its lock as
// well as ours, and so double the cost. Where all that untranslated code can do to a channel is close it,
// and the race detector need not be told by Go's own operations, the buffer is worked on directly, under our lock alone.
type record struct {
	len, cap uint
	buffer   unsafe.Pointer
	size     uint16
	closed   atomic.Uint32
	_, _     unsafe.Pointer
	in, out  uint
}

// direct is cleared during initialization if untranslated code may send or receive.
var direct = (!race.Enabled || testSettings.IsWorker()) && recordIsAsExpected()

// recordIsAsExpected follows no pointer until the numbers around it have proved right.
func recordIsAsExpected() bool {
	c := make(chan int16, 7)
	for i := range int16(5) {
		c <- i
	}
	<-c
	<-c
	r := (*record)(addressOf(c))
	open := r.closed.Load() == 0
	close(c)
	return open && r.closed.Load() != 0 && r.len == 3 && r.cap == 7 && r.size == 2 && r.in == 5 && r.out == 2 && *slotOf[int16](r, 4) == 4
}

func slotOf[T any](r *record, i uint) *T {
	var zero T
	return (*T)(unsafe.Add(r.buffer, uintptr(i)*unsafe.Sizeof(zero)))
}

func (r *record) after(i uint) uint {
	if i+1 == r.cap {
		return 0
	}
	return i + 1
}

// push needs room.
func push[T any](r *record, v *T) {
	*slotOf[T](r, r.in) = *v
	r.in = r.after(r.in)
	r.len++
}

// pop needs a value.
func pop[T any](r *record) (v T) {
	slot := slotOf[T](r, r.out)
	v, *slot = *slot, v
	r.out = r.after(r.out)
	r.len--
	return v
}

// exchange is pop and push on a full buffer, which a look never finds to be less than full.
func exchange[T any](r *record, in *T) (out T) {
	slot := slotOf[T](r, r.out)
	out, *slot = *slot, *in
	r.out = r.after(r.out)
	r.in = r.out
	return out
}

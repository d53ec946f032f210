//go:build (amd64 || arm64) && !purego

package engine

import (
	"runtime"
	"sync/atomic"
	"time"
)

// An activityLayout says where two more things are in a goroutine's record, in bytes: a
// counter that Go advances whenever it takes the goroutine off a thread, and the address at
// which the goroutine last left off. A switch between coroutines does not count.
type activityLayout struct {
	stops, resumeAt uintptr
	afterWait       uintptr // the value of resumeAt, if it left off in order to wait
}

// foundActivity is nil until calibration, and if that cannot find it: the engine can do without.
var foundActivity atomic.Pointer[activityLayout]

func (r *goroutine) look() Look {
	l, g := foundActivity.Load(), atomic.LoadPointer(&r.g)
	if l == nil || g == nil {
		return Look{}
	}
	look := Look{Activity: Displaced, Stops: byteAt(g, l.stops)}
	switch statusAt(g, found.status) {
	case running:
		look.Activity = Computing
	case runnable:
		if wordAt(g, l.resumeAt) == l.afterWait {
			look.Activity = Woken
		}
	case inSyscall:
		look.Activity = Unsure
	case waiting, leaked:
		if look.Activity = Unsure; r.status() == Waiting {
			look.Activity = Resting
		}
	}
	return look
}

func measureActivity() *activityLayout {
	for range 20 { // Go may stop the probe once more than it asks for
		g, stops := getg(), offsets(1)
		for range 16 {
			var before [searched]uint8
			for offset := range before {
				before[offset] = byteAt(g, uintptr(offset))
			}
			runtime.Gosched()
			stops = keep(stops, func(offset uintptr) bool { return byteAt(g, offset) == before[offset]+1 })
		}
		var l activityLayout
		candidates := offsets(8)
		time.Sleep(time.Nanosecond)
		resumeAt := keep(candidates, func(offset uintptr) bool {
			pc := wordAt(g, offset)
			f := runtime.FuncForPC(pc)
			if f == nil || f.Name() != "runtime.gopark" {
				return false
			}
			l.afterWait = pc
			return true
		})
		if len(stops) == 1 && len(resumeAt) == 1 {
			l.stops, l.resumeAt = stops[0], resumeAt[0]
			return &l
		}
	}
	return nil
}

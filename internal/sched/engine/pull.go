//go:build (amd64 || arm64) && !purego

package engine

import (
	"iter"
	"runtime"
	"runtime/debug"
	"sync/atomic"
)

// The body of an iter.Pull runs on a goroutine of its own, while the one that called next
// sleeps. The body's first frame keeps a pointer to the runtime's record of the pair, and
// the first word of that record is the sleeper.

// A pullLayout says how to find that sleeper.
type pullLayout struct {
	start   uintptr // the offset, in a goroutine's record, of the function that it started in
	startPC uintptr // what that is for a body
	pair    uintptr // how far below the top of the body's stack the pointer is
}

// foundPull is nil until calibration, and if that cannot find it: the engine can do without.
var foundPull atomic.Pointer[pullLayout]

// firstFrame is bytes enough to hold that frame.
const firstFrame = 128

// Puller returns the value of the goroutine that is asleep in next, if the caller is the
// body of that iter.Pull. Otherwise it returns nil, as it does if the caller is locked to
// its thread, and so could not switch in the sleeper's place.
func (r *Registry[T]) Puller() *T {
	l, g := foundPull.Load(), getg()
	if l == nil || wordAt(g, l.start) != l.startPC || wordAt(g, found.locked) != 0 {
		return nil
	}
	return r.Fast(Key(peek(belowTop(l.pair))))
}

// belowTop reads the word that far below the top of the caller's stack. It is assembly so
// that the stack cannot move meanwhile.
func belowTop(distance uintptr) uintptr

// peek loads a word. It is assembly so that the collector never sees the address, which
// during calibration may be stale.
func peek(address uintptr) uintptr

// measurePull returns nil unless two bodies, pulled by different goroutines, agree.
func measurePull() *pullLayout {
	other := make(chan pullLayout)
	go func() { other <- observePull[string]() }()
	l := observePull[int]()
	if <-other != l || l.startPC == 0 || l.pair == 0 {
		return nil
	}
	return &l
}

func observePull[T any]() (l pullLayout) {
	puller := uintptr(getg())
	next, stop := iter.Pull(func(func(T) bool) {
		runtime.Gosched() // or its saved program counter would still be where it started
		g := getg()
		for _, offset := range offsets(8) {
			pc := wordAt(g, offset)
			if f := runtime.FuncForPC(pc); f != nil && f.Entry() == pc && f.Name() == "runtime.corostart" {
				l.start, l.startPC = offset, pc
			}
		}
		// Other slots may hold the pointer by chance, so take the one nearest the top.
		for distance := uintptr(8); distance <= firstFrame && l.pair == 0; distance += 8 {
			if pointsAt(belowTop(distance), puller) {
				l.pair = distance
			}
		}
	})
	defer stop()
	next()
	return l
}

// pointsAt reports whether word is the address of a word that holds record.
func pointsAt(word, record uintptr) bool {
	const heapSpan = 1 << 40
	if word%8 != 0 || max(word, record)-min(word, record) > heapSpan {
		return false
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { recover() }()
	return peek(word) == record
}

package facade

import (
	"encoding/binary"
	"math/rand/v2"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/timers"
	"github.com/gmp/gmp/internal/sim/explore"
)

// The hooks by which a stage gets hold of the locks, the clock and the chance in native packages.

//go:linkname acquireHook gmp.acquire
var acquireHook func(*uint32) bool

//go:linkname nowHook gmp.now
var nowHook func() time.Time

//go:linkname randomHook gmp.random
var randomHook func(func() uint64) uint64

//go:linkname hashHook gmp.hash
var hashHook func(func(unsafe.Pointer, uintptr, uintptr) uintptr, unsafe.Pointer, uintptr, uintptr) uintptr

//go:linkname entropyHook gmp.entropy
var entropyHook func([]byte) bool

//go:linkname fileTimeHook gmp.fileTime
var fileTimeHook func()

func installStagedHooks() {
	acquireHook, nowHook, randomHook, hashHook, exposeHook = acquire, clockTime, random, hash, expose
	if testSettings.IsWorker() { // keys are predictable in tests only
		entropyHook = entropy
		fileTimeHook = func() { Worker.Distort("it reads the times of files, which are on the real clock") }
	}
}

// acquire takes one from a semaphore of Go's runtime, if the caller is an actor. Whoever
// holds the lock that it belongs to may be another, which must be given its steps.
func acquire(semaphore *uint32) (acquired bool) {
	s := currentStage()
	if s == nil || calledByScheduler(sched.Current()) {
		return false
	}
	for {
		if n := atomic.LoadUint32(semaphore); n == 0 {
			s.AwaitCondition(sched.OpAcquire, timers.Never, func() bool { return atomic.LoadUint32(semaphore) > 0 })
		} else if atomic.CompareAndSwapUint32(semaphore, n, n-1) {
			return true
		}
	}
}

// initialRandom serves the initialization of a program with --seed, so that a package variable gets the same value in each run.
var initialRandom atomic.Uint64

func random(native func() uint64) (n uint64) {
	if currentStage() != nil {
		randomly(func(r *rand.Rand) { n = r.Uint64() })
		return n
	}
	if runSeed != "" && !mainStarted.Load() {
		return explore.Mix(0, initialRandom.Add(1))
	}
	return native()
}

func entropy(into []byte) (filled bool) {
	if currentStage() == nil {
		return false
	}
	for len(into) > 0 {
		var word [8]byte
		binary.LittleEndian.PutUint64(word[:], random(nil))
		into = into[copy(into, word[:]):]
	}
	return true
}

// hash takes the place of hash/maphash's, which has a key that differs in each process.
func hash(_ func(unsafe.Pointer, uintptr, uintptr) uintptr, data unsafe.Pointer, seed, size uintptr) uintptr {
	sum := explore.Mix(uint64(seed), uint64(size))
	for rest := unsafe.Slice((*byte)(data), size); len(rest) > 0; {
		var word [8]byte
		rest = rest[copy(word[:], rest):]
		sum = explore.Mix(sum^binary.LittleEndian.Uint64(word[:]), 1)
	}
	return uintptr(sum)
}

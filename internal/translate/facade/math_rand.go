package facade

import (
	"math/rand"
	randv2 "math/rand/v2"
	"sync/atomic"

	"github.com/gmp/gmp/internal/sim/explore"
)

// These stand in for the global sources of math/rand and math/rand/v2. A Rand whose
// source has no state is safe for concurrent use, but for its Read.
var (
	Random   = rand.New(sourceV1{})
	RandomV2 = randv2.New(source{})
)

// initialRandom serves the initialization of a staged process, so that a package
// variable gets the same value in each.
var initialRandom atomic.Uint64

type source struct{}

func (source) Uint64() uint64 {
	if s := currentSchedule(); s != nil {
		return s.run.Rand().Uint64()
	}
	if staged && delays.Load() == 0 {
		return explore.Mix(0, initialRandom.Add(1))
	}
	return randv2.Uint64()
}

// seededByUser is set once the program has chosen a sequence.
var seededByUser atomic.Bool

type sourceV1 struct{}

func (sourceV1) Seed(int64)     {}
func (s sourceV1) Int63() int64 { return int64(s.Uint64() & (1<<63 - 1)) }

func (sourceV1) Uint64() uint64 {
	if seededByUser.Load() {
		return rand.Uint64()
	}
	return source{}.Uint64()
}

// RandSeed is rand.Seed, which does nothing unless the go line or GODEBUG says so.
func RandSeed(seed int64) {
	//lint:ignore SA1019 the program calls it
	reseed := func() { rand.Seed(seed) }
	reseed()
	first := rand.Uint64()
	reseed()
	seededByUser.Store(rand.Uint64() == first)
	reseed()
}

// RandRead is rand.Read.
func RandRead(p []byte) (int, error) {
	if seededByUser.Load() {
		//lint:ignore SA1019 the program calls it
		return rand.Read(p)
	}
	return rand.New(sourceV1{}).Read(p)
}

// RandN is N of math/rand/v2.
func RandN[Int ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr](n Int) Int {
	if n <= 0 {
		return randv2.N(n) // to panic
	}
	return Int(RandomV2.Uint64N(uint64(n)))
}

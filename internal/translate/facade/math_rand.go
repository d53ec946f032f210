package facade

import (
	"math/rand"
	"sync/atomic"
)

// The global sources of math/rand and math/rand/v2 get their numbers through a hook. But Read of the first keeps
// the bytes that it has not used, which would pass from one schedule to the next.

// seededByUser is set once the program has chosen a sequence.
var seededByUser atomic.Bool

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
	return rand.New(globalSource{}).Read(p)
}

type globalSource struct{}

func (globalSource) Seed(int64)   {}
func (globalSource) Int63() int64 { return rand.Int63() }

package facade

import (
	"sync"

	"github.com/gmp/gmp/internal/sim/trial"
)

// Pool is sync.Pool. On a stage it starts each schedule empty, and forgets nothing until runtime.GC.
type Pool struct {
	New func() any

	native sync.Pool
}

var pools struct {
	run   *trial.Run
	items map[*Pool][]any
}

func forgetPools() { clear(pools.items) }

// stagedPools returns nil if the caller is not on the stage.
func stagedPools() map[*Pool][]any {
	if currentStage() == nil {
		return nil
	}
	if pools.items == nil {
		pools.items = map[*Pool][]any{}
	}
	if Worker != nil && pools.run != Worker.Run() {
		pools.run = Worker.Run()
		forgetPools()
	}
	return pools.items
}

// Put is sync.Pool.Put.
func (p *Pool) Put(x any) {
	if items := stagedPools(); items == nil {
		p.native.Put(x)
	} else if x != nil {
		items[p] = append(items[p], x)
	}
}

// Get is sync.Pool.Get.
func (p *Pool) Get() (x any) {
	if items := stagedPools(); items == nil {
		x = p.native.Get()
	} else if last := len(items[p]) - 1; last >= 0 {
		x, items[p][last], items[p] = items[p][last], nil, items[p][:last]
	}
	if x == nil && p.New != nil {
		return p.New()
	}
	return x
}

package facade

import (
	"sync"

	"github.com/gmp/gmp/internal/sched/race"
	"github.com/gmp/gmp/internal/sim/trial"
)

// Pool is sync.Pool. On a stage it starts each schedule empty, and forgets nothing until runtime.GC.
type Pool struct {
	New func() any

	native sync.Pool
}

type pooled struct{ value any }

var pools struct {
	run   *trial.Run
	items map[*Pool][]*pooled
}

func forgetPools() { clear(pools.items) }

func stagedPools() map[*Pool][]*pooled {
	if pools.items == nil {
		pools.items = map[*Pool][]*pooled{}
	}
	if Worker != nil && pools.run != Worker.Run() {
		pools.run = Worker.Run()
		forgetPools()
	}
	return pools.items
}

// Put is sync.Pool.Put.
func (p *Pool) Put(x any) {
	if currentStage() == nil {
		p.native.Put(x)
	} else if x != nil {
		orderMapWrites()
		item := &pooled{x}
		race.Release(item)
		defer race.Leave(race.Enter())
		items := stagedPools()
		items[p] = append(items[p], item)
	}
}

// Get is sync.Pool.Get.
func (p *Pool) Get() (x any) {
	if currentStage() == nil {
		x = p.native.Get()
	} else if item := p.take(); item != nil {
		race.Acquire(item)
		x = item.value
	}
	if x == nil && p.New != nil {
		return p.New()
	}
	return x
}

func (p *Pool) take() (item *pooled) {
	defer race.Leave(race.Enter())
	items := stagedPools()
	if last := len(items[p]) - 1; last >= 0 {
		item, items[p][last], items[p] = items[p][last], nil, items[p][:last]
	}
	return item
}

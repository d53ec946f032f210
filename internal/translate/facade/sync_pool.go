package facade

import (
	"sync"
)

// Pool is sync.Pool. On a stage it starts each schedule empty, and forgets nothing.
type Pool struct {
	New func() any

	native sync.Pool
}

// Put is sync.Pool.Put.
func (p *Pool) Put(x any) {
	if s := currentSchedule(); s == nil {
		p.native.Put(x)
	} else if x != nil {
		s.pools[p] = append(s.pools[p], x)
	}
}

// Get is sync.Pool.Get.
func (p *Pool) Get() (x any) {
	if s := currentSchedule(); s == nil {
		x = p.native.Get()
	} else if last := len(s.pools[p]) - 1; last >= 0 {
		x, s.pools[p] = s.pools[p][last], s.pools[p][:last]
	}
	if x == nil && p.New != nil {
		return p.New()
	}
	return x
}

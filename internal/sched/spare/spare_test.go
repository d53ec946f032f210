package spare

import (
	"math/rand/v2"
	"testing"
)

func TestEachTypeKeepsItsOwnValueInAnyOrderOfUse(t *testing.T) {
	type (
		a int
		b int
		c int
	)
	var s Set
	values := []func() *int{
		func() *int { return Of[int](&s) },
		func() *int { return (*int)(Of[a](&s)) },
		func() *int { return (*int)(Of[b](&s)) },
		func() *int { return (*int)(Of[c](&s)) },
	}
	uses, addresses := make([]int, len(values)), make([]*int, len(values))
	for range 1000 {
		i := rand.N(len(values))
		p := values[i]()
		if *p != uses[i] || uses[i] > 0 && p != addresses[i] {
			t.Fatalf("type %d has %d at %p, want %d at %p", i, *p, p, uses[i], addresses[i])
		}
		uses[i]++
		*p, addresses[i] = uses[i], p
	}
}

func TestReuseAllocatesNothing(t *testing.T) {
	var s Set
	if n := testing.AllocsPerRun(100, func() { Of[int](&s); Of[string](&s); Of[string](&s) }); n != 0 {
		t.Errorf("%v allocations per run", n)
	}
}

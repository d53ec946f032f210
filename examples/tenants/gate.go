package main

import (
	"context"
	"slices"
	"sync"
	"time"
)

// A gate is a fair semaphore, for the server without gmp. A slot that comes free goes to
// the tier that has had least time for its weight, and there to each tenant in turn.
type gate struct {
	mu    sync.Mutex
	idle  int // slots; nobody waits while there is one
	lanes map[tier]*lane
	floor time.Duration // the use of the lane that last got a slot
}

type lane struct {
	use     time.Duration // divided by the weight
	turns   []string      // the tenants that are waiting
	waiters map[string][]chan struct{}
}

func newGate(slots int) *gate {
	g := &gate{idle: slots, lanes: map[tier]*lane{}}
	for _, t := range tiers {
		g.lanes[t] = &lane{waiters: map[string][]chan struct{}{}}
	}
	return g
}

// run calls f in a slot, unless ctx is done before one is free.
func (g *gate) run(ctx context.Context, t tenant, f func()) (held time.Duration, ran bool) {
	granted := g.join(t)
	select {
	case <-granted:
	case <-ctx.Done():
		if g.withdraw(t, granted) {
			return 0, false
		}
	}
	start := time.Now()
	defer func() { g.release(t.tier, time.Since(start)) }()
	f()
	return time.Since(start), true
}

// join returns a channel that is closed when the caller has a slot.
func (g *gate) join(t tenant) chan struct{} {
	g.mu.Lock()
	defer g.mu.Unlock()
	l, granted := g.lanes[t.tier], make(chan struct{})
	l.use = max(l.use, g.floor) // a quiet tier saves nothing up
	if len(l.waiters[t.name]) == 0 {
		l.turns = append(l.turns, t.name)
	}
	l.waiters[t.name] = append(l.waiters[t.name], granted)
	g.grant()
	return granted
}

// withdraw reports false if it is too late, and the caller has a slot.
func (g *gate) withdraw(t tenant, granted chan struct{}) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	l := g.lanes[t.tier]
	i := slices.Index(l.waiters[t.name], granted)
	if i >= 0 {
		l.remove(t.name, i)
	}
	return i >= 0
}

func (g *gate) release(t tier, held time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.lanes[t].use += held / time.Duration(weights[t])
	g.idle++
	g.grant()
}

// grant needs the lock.
func (g *gate) grant() {
	var next *lane
	for _, t := range tiers {
		if l := g.lanes[t]; len(l.turns) > 0 && (next == nil || l.use < next.use) {
			next = l
		}
	}
	if next == nil || g.idle == 0 {
		return
	}
	g.idle--
	g.floor = next.use
	name := next.turns[0]
	close(next.waiters[name][0])
	next.turns = append(next.turns[1:], name)
	next.remove(name, 0)
}

func (l *lane) remove(name string, i int) {
	l.waiters[name] = slices.Delete(l.waiters[name], i, i+1)
	if len(l.waiters[name]) == 0 {
		delete(l.waiters, name)
		l.turns = slices.DeleteFunc(l.turns, func(other string) bool { return other == name })
	}
}

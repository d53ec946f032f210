package soak

import (
	"context"
	"fmt"
	"time"

	"github.com/gmp/gmp"
)

// A flood costs memory until the runtime forgets its groups, so a round has few.
const (
	mostFloods = 6
	floodSize  = 3000 // enough for a group to drop its idle keys at once
)

// floodKeys makes g drop the groups of keys that others are using.
func (a *agent) floodKeys(g *gmp.Group) {
	if a.floods.Add(1) <= mostFloods {
		for i := range floodSize {
			g.Keyed(fmt.Sprint("flood-", i))
			a.maybeYield()
		}
	}
}

// droppedKey has a job leave a timer, which brings its group back if that has been dropped.
func (a *agent) droppedKey() {
	a.inNewGroup(randomShare(a.rand), func(g *gmp.Group) {
		kept, fired := g.Keyed("key"), gmp.NewChan[struct{}](0)
		var timer *gmp.Timer
		fire := a.counted(func() {
			defer fired.Close()
			if name := gmp.CurrentGroup().Name(); name != kept.Name() {
				a.failf("the timer of group %q ran in %q", kept.Name(), name)
			}
		})
		if !a.check(kept.Run(context.Background(), succeeding(func() { timer = gmp.AfterFunc(time.Hour, fire) }))) {
			return
		}
		if a.oneIn(2) { // or the group is not idle
			timer.Stop()
		}
		a.floodKeys(g)
		timer.Reset(a.moment())
		a.submit(kept.Go, gmp.Yield)
		fired.Recv()
		a.check(g.Wait(context.Background()))
		if s := g.Stats(); s.Spawned != 3 || s.Completed != 3 {
			a.failf("after two jobs and a timer, Stats has %d tasks spawned and %d completed", s.Spawned, s.Completed)
		}
	})
}

package gmp

import (
	"slices"
	"time"

	"github.com/gmp/gmp/internal/sched"
)

// Keyed returns the group within g for key, such as a tenant's name. It is made on
// first use, with g's [GroupConfig.PerKey], and dropped when it has been idle for a
// few seconds, or sooner among thousands. Its accounts then stay in g's, and start
// again from zero. One that has a timer pending, or owes time under its cap, is not idle.
//
// The result may be kept: until it is closed, it stands for the key's present group. If g is
// closed, or Shutdown has begun, Keyed may return g itself, which then takes no more
// jobs from outside. It panics on the root group.
func (g *Group) Keyed(key string) *Group {
	if g.isRoot() {
		panic("gmp: Keyed on the root group; make a group for the keys with NewGroup")
	}
	t := sched.Current()
	g.sched.Interleave(t, sched.OpKeyed)
	g.object.Lock()
	defer g.object.Unlock()
	if member := g.revived(t).member(t, key); member != nil {
		return member
	}
	return g
}

// KeyedGroups returns the groups that Keyed has made and not yet dropped, in no order.
func (g *Group) KeyedGroups() []*Group {
	g.sched.Interleave(sched.Current(), sched.OpInspect)
	g.object.Lock()
	defer g.object.Unlock()
	return slices.Clone(g.latest().keyed.members)
}

// A keyedSet is the groups that Keyed has made in one group, under its lock. A hand goes round
// them, and drops each that is idle and has not been used since it last came by.
type keyedSet struct {
	byKey    map[string]*Group
	members  []*Group
	hand     int
	sweeping bool // a sweep is due
}

// A membership is a group's place in a keyedSet.
type membership struct {
	index    int
	used     bool
	kept     bool // by SetConfig
	dropped  bool
	closedAs *Group // what it stood for when it was closed, having been dropped
}

const (
	// Beyond fewKeys, making a group moves the hand by enough to drop more than one.
	fewKeys      = 1024
	stepsPerKey  = 3
	sweepEvery   = 2 * time.Second
	stepsPerLock = 64
)

func (g *Group) perKey() GroupConfig {
	if g.config.PerKey == nil {
		return GroupConfig{}
	}
	return *g.config.PerKey
}

// member returns nil if it is too late to make one.
func (g *Group) member(t *sched.Task, key string) *Group {
	set := &g.keyed
	member := set.byKey[key]
	if member == nil {
		if g.closed || g.key.dropped {
			return nil
		}
		for i := 0; i < stepsPerKey && len(set.members) > fewKeys; i++ {
			set.step()
		}
		config := g.perKey()
		config.Name = key
		if member = g.newChild(t, config); member == nil {
			return nil
		}
		member.isKeyed = true
		set.add(member)
		g.sweepLater()
	}
	member.key.used = true
	return member
}

// latest returns the group that g stands for or, if there is none now, g.
func (g *Group) latest() *Group {
	if g.key.closedAs != nil {
		return g.key.closedAs
	}
	if g.key.dropped {
		if successor := g.parent.latest().keyed.byKey[g.name]; successor != nil {
			return successor
		}
	}
	return g
}

// revived is latest, but makes the group again if need be, and if it can.
func (g *Group) revived(t *sched.Task) *Group {
	if g.key.closedAs != nil {
		return g.key.closedAs
	}
	if g.key.dropped {
		if successor := g.parent.revived(t).member(t, g.name); successor != nil {
			return successor
		}
	}
	g.key.used = true
	return g
}

func (s *keyedSet) add(g *Group) {
	if s.byKey == nil {
		s.byKey = map[string]*Group{}
	}
	s.byKey[g.name], g.key.index = g, len(s.members)
	s.members = append(s.members, g)
}

func (s *keyedSet) remove(g *Group) {
	delete(s.byKey, g.name)
	end := len(s.members) - 1
	s.members[g.key.index], s.members[end].key.index = s.members[end], g.key.index
	s.members = slices.Delete(s.members, end, end+1)
}

func (s *keyedSet) step() {
	s.hand = (s.hand + len(s.members) - 1) % len(s.members) // backwards, since a removal moves the last
	g := s.members[s.hand]
	switch {
	case g.key.used:
		g.key.used = false
	case (g.closed || !g.key.kept) && g.jobs.idle() && g.sched.CloseIfIdle():
		g.key.dropped = true
		s.remove(g)
	}
}

func (g *Group) sweepLater() {
	if set := &g.keyed; !set.sweeping && len(set.members) > 0 {
		set.sweeping = true
		g.sched.Later(sweepEvery, g.sweep)
	}
}

// sweep takes the hand once round.
func (g *Group) sweep() {
	set := &g.keyed
	g.object.Lock()
	defer g.object.Unlock()
	for steps := len(set.members); steps > 0 && len(set.members) > 0; steps-- {
		if set.step(); steps%stepsPerLock == 0 {
			g.object.Unlock()
			Yield()
			g.object.Lock()
		}
	}
	if set.sweeping = false; !g.rt.sched.Closing() {
		g.sweepLater()
	}
}

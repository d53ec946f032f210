package gmpprom

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/gmp/gmp"
)

// Every key that enters the top is a new set of series for Prometheus to store. So one
// stays for a tenure, and after that gives way only to one that is heavier by a margin.
const (
	tenure = time.Minute
	margin = 1.5
	// halfLife is in time, and not in scrapes, since there may be several scrapers.
	halfLife = 30 * time.Second
)

// A ranking chooses which of one group's keys have series of their own.
type ranking struct {
	keys    map[string]*key // those that have a group now, or are in top
	top     []*key
	updated time.Time
}

// A key outlasts its groups, each of which is dropped when idle and counts from zero.
type key struct {
	name             string
	group            *gmp.Group // nil if it has none now
	gauges           gauges
	earlier, present counters // of its groups that were dropped, and of this one
	recentCPU        float64
	enteredAt        time.Time // zero unless it is in top
}

// A reading is the Stats of a keyed group.
type reading struct {
	group    *gmp.Group
	gauges   gauges
	counters counters
}

func readKeys(g *gmp.Group) map[string]reading {
	members := g.KeyedGroups()
	readings := make(map[string]reading, len(members))
	for _, member := range members {
		s := member.Stats()
		readings[member.Name()] = reading{member, gaugesOf(s), countersOf(s)}
	}
	return readings
}

func (r *ranking) update(readings map[string]reading, now time.Time, places int) {
	// A new map, because one does not shrink after a burst of keys.
	keys := make(map[string]*key, len(readings))
	for _, k := range r.top {
		if _, live := readings[k.name]; live || k.tenured(now) {
			keys[k.name] = k
		}
	}
	for name := range readings {
		if keys[name] = r.keys[name]; keys[name] == nil {
			keys[name] = &key{name: name}
		}
	}
	fade := math.Exp2(-now.Sub(r.updated).Seconds() / halfLife.Seconds())
	for name, k := range keys {
		k.note(readings[name], fade)
	}
	r.keys, r.updated = keys, now
	r.choose(now, places)
}

func (r *ranking) choose(now time.Time, places int) {
	ranked := slices.SortedFunc(maps.Values(r.keys), func(a, b *key) int {
		return cmp.Or(cmp.Compare(b.claim(now), a.claim(now)), cmp.Compare(a.name, b.name))
	})
	r.top = nil
	for _, k := range ranked {
		if len(r.top) == places || k.claim(now) == 0 {
			k.enteredAt = time.Time{}
			continue
		}
		if k.enteredAt.IsZero() {
			k.enteredAt = now
		}
		r.top = append(r.top, k)
	}
}

// note takes the zero reading for a key that has no group.
func (k *key) note(r reading, fade float64) {
	if r.group != k.group {
		k.group, k.earlier, k.present = r.group, k.counters(), counters{}
	}
	before := k.present[cpuTime]
	k.gauges, k.present = r.gauges, k.present.with(r.counters, greater)
	k.recentCPU = k.recentCPU*fade + (k.present[cpuTime] - before)
}

func (k *key) counters() counters { return k.earlier.with(k.present, plus) }

func (k *key) tenured(now time.Time) bool {
	return !k.enteredAt.IsZero() && now.Sub(k.enteredAt) < tenure
}

// claim is how strong k's claim to a place is.
func (k *key) claim(now time.Time) float64 {
	switch {
	case k.tenured(now):
		return math.Inf(1)
	case !k.enteredAt.IsZero():
		return k.recentCPU * margin
	}
	return k.recentCPU
}

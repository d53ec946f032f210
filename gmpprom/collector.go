// Package gmpprom exports a gmp runtime's statistics to Prometheus. It is a module
// of its own, so that gmp does not depend on the Prometheus client.
//
// Groups are reported under three prefixes, so that the sum of any one metric counts
// no work twice:
//
//	gmp_group_…{group}     each group with no parent, with all that is within it
//	gmp_subgroup_…{group}  each named group within those, less the named groups within it
//	gmp_key_…{group,key}   the few of a group's keyed groups that have lately used most CPU time
//
// A name or key that is empty, is not valid UTF-8 or starts with a double quote is
// written as a Go string literal, so no two share a label value. Under the last two
// prefixes "group" is a path, such as free/batch. There a name with a slash is a literal
// too, and a name or key of over 128 bytes is shortened and ends with a hash.
package gmpprom

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/gmp/gmp"
)

// Config says how much a collector reports.
type Config struct {
	// TopKeys is how many of each group's keyed groups have series of their own. The
	// default is 5, and a negative value means none. A key keeps its place for at least
	// a minute, so no more than this many are new in any minute.
	TopKeys int
}

const defaultTopKeys = 5

// NewCollector is [Config.NewCollector] with the defaults.
func NewCollector(rt *gmp.Runtime) prometheus.Collector { return Config{}.NewCollector(rt) }

// NewCollector returns a collector for rt and its open groups. To register those of
// several runtimes, tell them apart with [prometheus.WrapRegistererWith].
func (c Config) NewCollector(rt *gmp.Runtime) prometheus.Collector {
	if rt == nil {
		panic("gmpprom: NewCollector of a nil runtime")
	}
	return &collector{rt: rt, topKeys: cmp.Or(c.TopKeys, defaultTopKeys)}
}

type collector struct {
	rt      *gmp.Runtime
	topKeys int

	mu     sync.Mutex
	groups map[*gmp.Group]*history // those that were open at the last scrape
}

// A history is what the collector remembers of a named group.
type history struct {
	whole  account // its Stats at the last scrape
	closed totals  // what had been reported for the named groups within it that are gone
	// Times can step back a little, as when the root group passes on what it ran for
	// another. Prometheus would take that for a restart, and show a spike.
	reported totals
	keys     ranking
}

func (c *collector) Describe(descs chan<- *prometheus.Desc) {
	for _, desc := range described {
		descs <- desc
	}
}

func (c *collector) Collect(metrics chan<- prometheus.Metric) {
	c.mu.Lock()
	defer c.mu.Unlock()
	collectRuntime(sink{metrics: metrics}, c.rt.Stats())
	open := c.rt.Groups()
	c.follow(open)
	within := map[*gmp.Group]account{}
	for _, g := range slices.Backward(open) { // each before its parent
		h := c.groups[g]
		h.whole = accountOf(g.Stats())
		if parent := g.Parent(); parent == nil {
			groupMetrics.collect(sink{metrics, []string{nameLabel(g.Name())}}, h.report(h.whole))
		} else {
			within[parent] = within[parent].with(h.whole, plus)
			own := h.whole.with(within[g], minus).with(account{totals: h.closed}, minus)
			subgroupMetrics.collect(sink{metrics, []string{pathLabel(g)}}, h.report(own))
		}
	}
	if c.topKeys > 0 {
		for _, g := range open {
			c.collectKeys(metrics, g)
		}
	}
}

// follow keeps a history for the open groups, and for no others.
func (c *collector) follow(open []*gmp.Group) {
	groups := make(map[*gmp.Group]*history, len(open))
	for _, g := range open {
		if groups[g] = c.groups[g]; groups[g] == nil {
			groups[g] = new(history)
		}
	}
	for g, h := range c.groups {
		// A closed group's totals stay in its parent's Stats, where they would look like new work.
		if parent := groups[g.Parent()]; groups[g] == nil && parent != nil {
			parent.closed = parent.closed.with(h.whole.totals, plus)
		}
	}
	c.groups = groups
}

func (h *history) report(a account) account {
	h.reported = h.reported.with(a.totals, greater)
	return account{a.gauges, h.reported}
}

func (c *collector) collectKeys(metrics chan<- prometheus.Metric, g *gmp.Group) {
	keys := &c.groups[g].keys
	keys.update(readKeys(g), time.Now(), c.topKeys)
	for _, k := range keys.top {
		keyMetrics.collect(sink{metrics, []string{pathLabel(g), keyLabel(k.name)}}, k.gauges, k.counters())
	}
}

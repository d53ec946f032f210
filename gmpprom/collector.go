// Package gmpprom exports a gmp runtime's statistics to Prometheus. It is a module
// of its own, so that gmp does not depend on the Prometheus client.
package gmpprom

import (
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/gmp/gmp"
)

// NewCollector returns a collector for rt and its open groups. To register those of
// several runtimes, tell them apart with [prometheus.WrapRegistererWith].
//
// A group's name is the value of the label "group". A name that is not valid UTF-8,
// or that starts with a double quote, is written as a Go string literal, so no two
// groups share a value.
func NewCollector(rt *gmp.Runtime) prometheus.Collector {
	if rt == nil {
		panic("gmpprom: NewCollector of a nil runtime")
	}
	return &collector{rt: rt}
}

type collector struct {
	rt *gmp.Runtime

	mu       sync.Mutex
	reported map[*gmp.Group]times
}

// A group's times can step back a little, as when the root group passes on what
// it ran for another. Prometheus would take that for a restart, and show a spike.
type times struct{ running, throttled time.Duration }

// Describe relies on the root group, which is always there.
func (c *collector) Describe(descs chan<- *prometheus.Desc) { prometheus.DescribeByCollect(c, descs) }

func (c *collector) Collect(metrics chan<- prometheus.Metric) {
	c.mu.Lock()
	defer c.mu.Unlock()
	collectRuntime(sink{metrics: metrics}, c.rt.Stats())
	reported := map[*gmp.Group]times{}
	for _, g := range c.rt.Groups() {
		config, s, last := g.Config(), g.Stats(), c.reported[g]
		s.RunningTime, s.ThrottledTime = max(s.RunningTime, last.running), max(s.ThrottledTime, last.throttled)
		reported[g] = times{s.RunningTime, s.ThrottledTime}
		collectGroup(sink{metrics, []string{labelValue(config.Name)}}, s)
	}
	c.reported = reported
}

func labelValue(name string) string {
	if !utf8.ValidString(name) || strings.HasPrefix(name, `"`) {
		return strconv.Quote(name)
	}
	return name
}

// A sink makes the metrics of the runtime or of one group.
type sink struct {
	metrics chan<- prometheus.Metric
	group   []string // its label value, or none
}

func (s sink) gauge(desc *prometheus.Desc, n int, state ...string) {
	s.metrics <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(n), append(state, s.group...)...)
}

func (s sink) counter(desc *prometheus.Desc, v float64) {
	s.metrics <- prometheus.MustNewConstMetric(desc, prometheus.CounterValue, v, s.group...)
}

// histogram keeps every other bound from a microsecond up, since each is a series
// for each group. gmp's last bucket has no true bound, and is not among them.
func (s sink) histogram(desc *prometheus.Desc, h gmp.Histogram) {
	buckets := map[float64]uint64{}
	var count uint64
	next := time.Microsecond
	for bound, n := range h.Buckets {
		if count += n; bound >= next && bound < 2*time.Minute {
			buckets[bound.Seconds()], next = count, 4*bound
		}
	}
	s.metrics <- prometheus.MustNewConstHistogram(desc, count, h.SumSeconds(), buckets, s.group...)
}

package gmpprom

import "github.com/prometheus/client_golang/prometheus"

// A sink makes the metrics of the runtime or of one group.
type sink struct {
	metrics chan<- prometheus.Metric
	labels  []string // the values that name the group, or none
}

func (s sink) gauge(desc *prometheus.Desc, n int, state ...string) {
	s.metrics <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(n), append(state, s.labels...)...)
}

func (s sink) tasks(desc *prometheus.Desc, running, queued, parked, blocked int) {
	s.gauge(desc, running, "running")
	s.gauge(desc, queued, "queued")
	s.gauge(desc, parked, "parked")
	s.gauge(desc, blocked, "blocked")
}

func (s sink) counter(desc *prometheus.Desc, v float64) {
	s.metrics <- prometheus.MustNewConstMetric(desc, prometheus.CounterValue, v, s.labels...)
}

func (s sink) histogram(desc *prometheus.Desc, d distribution) {
	buckets := make(map[float64]uint64, numBounds)
	var count uint64
	for i, n := range d.counts {
		if count += uint64(n); i < numBounds {
			buckets[bound(i).Seconds()] = count
		}
	}
	s.metrics <- prometheus.MustNewConstHistogram(desc, count, d.seconds, buckets, s.labels...)
}

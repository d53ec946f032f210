package measure

import (
	"fmt"
	"math"
	"slices"
	"time"

	"golang.org/x/perf/benchmath"
)

const confidence = 0.95

// A Timing summarizes the samples of one contender.
type Timing struct {
	Median time.Duration `json:"median_ns"`
	// Low and High are the 95% confidence interval of the median, or the range
	// of the samples if they are too few to give one.
	Low  time.Duration `json:"low_ns"`
	High time.Duration `json:"high_ns"`
	// Samples are in the order taken.
	Samples []time.Duration `json:"samples_ns"`
}

// Summarize needs at least one sample.
func Summarize(samples []time.Duration) Timing {
	t := Timing{Low: slices.Min(samples), High: slices.Max(samples), Samples: samples}
	summary := benchmath.AssumeNothing.Summary(t.sample(), confidence)
	t.Median = time.Duration(math.Round(summary.Center))
	if !math.IsInf(summary.Lo, 0) && !math.IsInf(summary.Hi, 0) {
		t.Low, t.High = time.Duration(summary.Lo), time.Duration(summary.Hi)
	}
	return t
}

func (t Timing) sample() *benchmath.Sample {
	values := make([]float64, len(t.Samples))
	for i, d := range t.Samples {
		values[i] = float64(d)
	}
	return benchmath.NewSample(values, &benchmath.DefaultThresholds)
}

// Over returns t's median divided by other's.
func (t Timing) Over(other Timing) float64 { return ratio(t.Median, other.Median) }

// DiffersFrom reports whether a Mann-Whitney U test tells the two apart.
func (t Timing) DiffersFrom(other Timing) bool {
	c := benchmath.AssumeNothing.Compare(t.sample(), other.sample())
	return c.P <= benchmath.DefaultThresholds.CompareAlpha
}

// String gives the median and its spread, as in "12.3ms ±4%".
func (t Timing) String() string {
	if len(t.Samples) == 1 {
		return formatDuration(t.Median) + " (once)"
	}
	spread := ratio(max(t.High-t.Median, t.Median-t.Low), t.Median)
	return fmt.Sprintf("%s %4s", formatDuration(t.Median), fmt.Sprintf("±%.0f%%", 100*spread))
}

// ratio is zero when b is, as it can be on a coarse clock, because JSON has no infinity.
func ratio[T ~int | ~int64](a, b T) float64 {
	if b == 0 {
		return 0
	}
	return float64(a) / float64(b)
}

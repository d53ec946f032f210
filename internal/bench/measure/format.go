package measure

import (
	"fmt"
	"math"
	"strconv"
	"time"
)

// FormatRatio marks with "~" a ratio that may be noise.
func FormatRatio(ratio float64, significant bool) string {
	s := fmt.Sprintf("%.2f", ratio)
	if ratio < 0.1 {
		s = fmt.Sprintf("%.3f", ratio)
	}
	if !significant {
		s = "~" + s
	}
	return s
}

func formatDuration(d time.Duration) string {
	if d == 0 {
		return "0"
	}
	return threeDigits(float64(d), "ns", "µs", "ms", "s")
}

func formatCount(n float64) string { return threeDigits(math.Ceil(n), "", "k", "M", "G") }

func formatBytes(n int64) string { return threeDigits(float64(n), "B", "kB", "MB", "GB") }

// threeDigits rounds a whole number of units[0]. Each unit is a thousand of the one before.
func threeDigits(v float64, units ...string) string {
	unit := 0
	for v >= 999.5 && unit < len(units)-1 {
		v /= 1000
		unit++
	}
	decimals := 0
	switch {
	case unit == 0:
	case v < 9.995:
		decimals = 2
	case v < 99.95:
		decimals = 1
	}
	return strconv.FormatFloat(v, 'f', decimals, 64) + units[unit]
}

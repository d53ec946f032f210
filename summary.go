package gmp

import (
	"fmt"
	"os"
	"time"
)

const minSummaryEvery = time.Millisecond

// resolveSummaryEvery returns zero for no summaries.
func resolveSummaryEvery(every time.Duration) (time.Duration, error) {
	if every > 0 && every < minSummaryEvery {
		return 0, fmt.Errorf("Config.SummaryEvery is %v: want at least %v", every, minSummaryEvery)
	}
	text := os.Getenv("GMPSUMMARY")
	if every != 0 || text == "" {
		return max(every, 0), nil
	}
	every, err := time.ParseDuration(text)
	if err != nil || every != 0 && every < minSummaryEvery {
		return 0, fmt.Errorf("GMPSUMMARY is %q: want a duration of at least %v, such as 1s, or 0 for none", text, minSummaryEvery)
	}
	return every, nil
}

package gmphttp

import (
	"testing"
	"time"
)

// SetHalfCloseTimes changes them until the test ends.
func SetHalfCloseTimes(t *testing.T, within, grace time.Duration) {
	oldWithin, oldGrace := halfCloseWithin, halfCloseGrace
	halfCloseWithin, halfCloseGrace = within, grace
	t.Cleanup(func() { halfCloseWithin, halfCloseGrace = oldWithin, oldGrace })
}

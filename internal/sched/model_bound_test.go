//go:build modelcheck

package sched

import "testing"

// OnePreemptionFewer lowers the bound for the rest of t, whose scenarios would take minutes.
func OnePreemptionFewer(t *testing.T) {
	usual := *preemptions
	*preemptions = max(usual-1, 0)
	t.Cleanup(func() { *preemptions = usual })
}

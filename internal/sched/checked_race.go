//go:build race || modelcheck

package sched

// checked turns on the checks in invariants.go.
const checked = true

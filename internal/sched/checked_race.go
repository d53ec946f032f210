//go:build race

package sched

// checked turns on the checks in invariants.go.
const checked = true

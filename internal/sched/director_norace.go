//go:build !race

package sched

import "github.com/gmp/gmp/internal/sched/race"

// See director_race.go.

type raceContexts struct{}

func (*Task) takeContext()              {}
func (*Task) dropContext()              {}
func (*Task) BeginContext(race.Context) {}
func (*Task) Context() race.Context     { return 0 }
func (*Task) leaveContext()             {}
func (*Task) resumeContext()            {}

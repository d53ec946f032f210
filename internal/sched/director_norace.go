//go:build !race

package sched

import "github.com/gmp/gmp/internal/sched/race"

// See director_race.go.

type raceContexts struct{}

func (raceContexts) takeContext()              {}
func (raceContexts) dropContext()              {}
func (raceContexts) BeginContext(race.Context) {}
func (raceContexts) Context() race.Context     { return 0 }
func (raceContexts) leaveContext()             {}
func (raceContexts) resumeContext()            {}

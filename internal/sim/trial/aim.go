package trial

import (
	"slices"
	"unsafe"

	"github.com/gmp/gmp/internal/sim/explore"
	"github.com/gmp/gmp/internal/sim/stage"
)

// An Aim steers half of a test's schedules towards what has seldom been seen. An ordering is two steps in a row
// on one object, by different tasks. A schedule that has a new one is kept up to there, as a lead. An aimed
// schedule follows a lead, and then goes its own way, so a rare state is not left to be reached by chance again.
// The other half are sampled afresh, and keep PCT's guarantee.
type Aim struct {
	seen      map[uint64]bool
	leads     []lead
	schedules int
	barren    int                  // schedules in a row that have had nothing new
	last      map[uintptr]stepName // by the address of an object, which it must not keep alive
	newAtStep int                  // the last of the present schedule to have been
}

// A stepName tells a step from others in the same way in most schedules.
type stepName struct {
	task int
	name uint64
}

type lead struct {
	token *Token
	turns []explore.Turn
	uses  int
}

const (
	mostOrderings = 1 << 16
	mostLeads     = 256
	// Steps of a task that are this far apart have one name, so that a long loop is not new for ever.
	stepNames = 64
	// After so many barren schedules, only one in sampleEvery is watched, which is quicker.
	barrenLimit, sampleEvery = 500, 16
)

// watches reports whether the next schedule is to be.
func (a *Aim) watches() bool {
	if a == nil || len(a.seen) >= mostOrderings {
		return false
	}
	if a.seen == nil {
		a.seen, a.last = map[uint64]bool{}, map[uintptr]stepName{}
	}
	a.schedules, a.barren = a.schedules+1, a.barren+1
	a.newAtStep = 0
	return a.barren < barrenLimit || a.barren%sampleEvery == 0
}

// Exhausted reports whether more schedules are unlikely to have a new ordering: the latter half have had none.
func (a *Aim) Exhausted() bool {
	if len(a.seen) == 0 {
		return a.barren >= barrenLimit/10
	}
	return a.barren >= max(barrenLimit, a.schedules/2)
}

// note comes before step n of the schedule, which is the nth of its actor's own.
func (a *Aim) note(actor *stage.Actor, own, n int) {
	if actor.Object == nil || actor.State != stage.AtPoint {
		return
	}
	name := uint64(actor.Op)<<32 | uint64(own%stepNames)
	for _, pc := range actor.Origin {
		name = name*31 + uint64(pc)
	}
	object := uintptr(unsafe.Pointer(actor.Object))
	before := a.last[object]
	a.last[object] = stepName{actor.ID, name}
	if ordering := explore.Mix(before.name, name); before.task != 0 && before.task != actor.ID && !a.seen[ordering] {
		a.seen[ordering], a.newAtStep = true, n+1
	}
}

// learn follows a schedule that was watched.
func (a *Aim) learn(t *Token, turns []explore.Turn) {
	if clear(a.last); a.newAtStep == 0 {
		return
	}
	a.barren = 0
	if turns = firstSteps(turns, a.newAtStep); len(turns) <= maxScriptTurns && t.plan.method != scripted {
		if len(a.leads) == mostLeads {
			a.leads = slices.Delete(a.leads, 0, 1)
		}
		a.leads = append(a.leads, lead{token: t, turns: turns})
	}
}

// firstSteps returns a copy of the turns that n steps take.
func firstSteps(turns []explore.Turn, n int) (first []explore.Turn) {
	for _, turn := range turns {
		if turn.Steps = min(turn.Steps, n); n == 0 {
			break
		}
		first, n = append(first, turn), n-turn.Steps
	}
	return first
}

// Steer returns t or, for every other schedule, one that follows a lead. The least used of two is taken.
func (a *Aim) Steer(t *Token, n int) *Token {
	if len(a.leads) == 0 || n/int(methods)%2 == 0 || a.barren >= barrenLimit {
		return t
	}
	draw := func(salt uint64, among int) int { return int(explore.Mix(t.plan.seed, salt) % uint64(among)) }
	l, other := &a.leads[draw(1, len(a.leads))], &a.leads[draw(2, len(a.leads))]
	if other.uses < l.uses {
		l = other
	}
	l.uses++
	steps := 0
	for _, turn := range l.turns {
		steps += turn.Steps
	}
	// The lead's seed and setting decide its selects and its clock. Only the strategy's own chances are new.
	setting := *l.token.Setting
	setting.Skipped, setting.Patient, setting.Leaks = t.Setting.Skipped, t.Setting.Patient, t.Setting.Leaks
	aimed := l.token.With(setting)
	aimed.plan.method, aimed.plan.salt = t.plan.method, 1+uint64(n)
	aimed.plan.turns = firstSteps(l.turns, steps-draw(3, 2)*draw(4, min(steps, 4)))
	return aimed
}

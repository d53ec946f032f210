package trial

import (
	"slices"

	"github.com/gmp/gmp/internal/sim/explore"
)

// For returns a copy of t for another subject, such as the same test in a package that has moved.
func (t *Token) For(subject string) *Token {
	other := *t
	other.subject = subjectHash(subject)
	return &other
}

// Near returns the nth of the schedules that are like old's, but for t's setting. They allow for what an edit does to
// a test: a task takes more steps or fewer before a switch, or there is one task more or fewer. Later ones stray further.
func (t *Token) Near(old *Token, n int) *Token {
	draws := uint64(0)
	below := func(n int) int {
		draws++
		return int(explore.Mix(t.plan.seed, draws) % uint64(n))
	}
	reach := 1 + n/8
	stray := func(steps int) int { return max(steps-reach+below(2*reach+1), 0) }
	from, by := 2+below(4), []int{0, 0, 1, -1}[below(4)]
	renumber := func(task int) int {
		if task < from {
			return task
		}
		return task + by
	}

	setting := *t.Setting
	setting.Unsteady, setting.Pause = old.Setting.Unsteady, old.Setting.Pause
	if p := &setting.Pause; p.For > 0 {
		p.Task, p.Step = renumber(p.Task), stray(p.Step)
	}
	near := t.With(setting)
	near.plan = old.plan
	if near.plan.method != scripted {
		near.plan.salt = 1 + uint64(n)
	}
	near.plan.turns = slices.Clone(old.plan.turns)
	for i := range near.plan.turns {
		turn := &near.plan.turns[i]
		if turn.Thread = renumber(turn.Thread); below(len(near.plan.turns)+1) < 2 {
			turn.Steps = stray(turn.Steps)
		}
	}
	return near
}

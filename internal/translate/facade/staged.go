package facade

import (
	"maps"
	"math/rand/v2"
	"sync"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/race"
	"github.com/gmp/gmp/internal/sim/stage"
)

var (
	runSeed = takeEnv("GMPRUNSEED")

	// staged is set in a process that is to run on a stage or, failing that, under random delays.
	staged = runSeed != "" || testSettings.IsWorker()
)

// stageState is what the facade keeps for the process's stage.
var stageState struct {
	stage  *stage.Stage
	random func() *rand.Rand // the caller's
	ranks  identities[int]   // see Key
	ranked int

	iterations identities[*iteration]

	sync.Mutex // outsiders use channels too
	channels   identities[*channelState]
}

func beginStage(s *stage.Stage, random func() *rand.Rand) {
	stageState.stage, stageState.random = s, random
}

// currentStage returns nil unless the caller is an actor of our stage. It may be on one of gmptest's.
func currentStage() *stage.Stage {
	t := sched.Current()
	if s := stage.Of(t); s != nil && s == stageState.stage && t.Ticket() != sched.DirectorTicket {
		return s
	}
	return nil
}

// randomly calls f, which must not touch the program's memory, with the caller's source of chance.
func randomly(f func(*rand.Rand)) {
	defer race.Leave(race.Enter())
	f(stageState.random())
}

// permutation is for the order of a map. The race detector would see what Rand.Perm does on the caller's stack.
func permutation(n int) []int {
	order := make([]int, n)
	randomly(func(r *rand.Rand) {
		for i := range order {
			j := r.IntN(i + 1)
			order[i] = order[j]
			order[j] = i
		}
	})
	return order
}

// A channelState gives a channel, or an atomic variable, an identity of its own, as a story needs.
type channelState struct {
	bucket
	made   bool // by translated code
	bubble *stage.Bubble
	edges  channelEdges
}

func stateOf(a address) *channelState {
	defer race.Leave(race.Enter())
	s := &stageState
	s.Lock()
	defer s.Unlock()
	c, known := s.channels.get(a)
	if !known {
		c = new(channelState)
		s.channels.put(a, c)
	}
	return c
}

// tidy is harness.Host.Tidy. What it drops would otherwise have to be held weakly, which is slow.
func tidy(unwound bool) {
	s := &stageState
	s.Lock()
	defer s.Unlock()
	if !unwound {
		s.channels.loosen()
		return
	}
	maps.DeleteFunc(s.channels.recent, func(_ address, c *channelState) bool { return c.first.channel == nil && c.rare == nil })
}

package property_test

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/anishathalye/porcupine"
	"pgregory.net/rapid"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmptest"
	"github.com/gmp/gmp/internal/verify/rig"
)

// A call is one use of a primitive, with its result.
type call struct {
	method string
	n      int // the value, or the number of permits
	ok     bool
}

// A history is calls and their returns, in the order that they happened.
type history struct {
	mu     sync.Mutex // never held across a gmp call
	events []porcupine.Event
}

// record makes a call, and returns whether it succeeded.
func (h *history) record(f func() call) bool {
	h.mu.Lock()
	id := len(h.events)
	h.events = append(h.events, porcupine.Event{Kind: porcupine.CallEvent, Id: id})
	h.mu.Unlock()
	c := f()
	h.mu.Lock()
	defer h.mu.Unlock()
	h.events = append(h.events, porcupine.Event{Kind: porcupine.ReturnEvent, Id: id, Value: c})
	return c.ok
}

// A model says whether a call can have had its result in a state, and what state follows.
type model[State comparable] func(State, call) (bool, State)

// check reports whether the calls can be put in an order that m accepts, and
// that agrees with the order of those that did not overlap.
func (m model[State]) check(h *history) error {
	if porcupine.CheckEvents(porcupine.Model{
		Init: func() any { return *new(State) },
		Step: func(state, _, c any) (bool, any) { return m(state.(State), c.(call)) },
	}, h.events) {
		return nil
	}
	text := "not linearizable:"
	for _, e := range h.events {
		if e.Kind == porcupine.CallEvent {
			text += fmt.Sprintf("\n%d begins", e.Id)
		} else {
			text += fmt.Sprintf("\n%d was %+v", e.Id, e.Value)
		}
	}
	return fmt.Errorf("%s", text)
}

// A subject makes a primitive, has several tasks use it at random, and checks their history.
type subject func(*rand.Rand) error

// clients runs f as three tasks, and waits for them.
func clients(r *rand.Rand, f func(client int, r *rand.Rand)) {
	var wg gmp.WaitGroup
	for client := range 3 {
		own := rand.New(rand.NewPCG(r.Uint64(), 0))
		wg.Go(func() { f(client, own) })
	}
	wg.Wait()
}

func maybeYield(r *rand.Rand) {
	if r.IntN(2) == 0 {
		gmp.Yield()
	}
}

func checkLinearizable(t *testing.T, s subject) {
	t.Run("real", func(t *testing.T) {
		rapid.Check(t, func(t *rapid.T) {
			r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
			var err error
			onRuntime(t, configs.Draw(t, "config"), func() {
				for i := 0; i < schedules()/5 && err == nil; i++ {
					err = s(r)
				}
			})
			if err != nil {
				t.Fatal(err)
			}
		})
	})
	t.Run("explored", func(t *testing.T) {
		gmptest.Explore(t, func(t *gmptest.T) {
			if err := s(t.Rand()); err != nil {
				t.Fatal(err)
			}
		}, gmptest.Schedules(15*schedules()), gmptest.Watchdog(rig.HangTimeout))
	})
}

func checkCaught(t *testing.T, s subject) {
	caught := false
	gmptest.Explore(t, func(t *gmptest.T) {
		caught = caught || s(t.Rand()) != nil
	}, gmptest.Schedules(200), gmptest.Watchdog(rig.HangTimeout))
	if !caught {
		t.Error("every history was linearizable")
	}
}

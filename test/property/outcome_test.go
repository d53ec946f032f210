package property_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmptest"
	"github.com/gmp/gmp/internal/verify/rig"
)

// An execution is one run of a program on gmp's channels.
type execution struct {
	channels [maxChannels + 1]*gmp.Chan[int]
	mu       sync.Mutex // never held across a gmp call
	seen     outcome
}

// start runs each of p's tasks in wg, and makes those in yields give way before each statement.
func start(p program, wg *gmp.WaitGroup, yields uint8) *execution {
	e := new(execution)
	for i, capacity := range p.capacity {
		e.channels[i] = gmp.NewChan[int](capacity)
	}
	for i, task := range p.tasks {
		wg.Go(func() {
			for _, s := range task {
				if yields>>i&1 != 0 {
					gmp.Yield()
				}
				saw := e.execute(s)
				e.mu.Lock()
				e.seen[i] += saw
				e.mu.Unlock()
			}
		})
	}
	return e
}

func (e *execution) outcome() outcome {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.seen
}

func (e *execution) execute(s statement) (saw string) {
	defer func() {
		if v := recover(); v != nil {
			if saw = fmt.Sprint(v); strings.HasSuffix(saw, "closed channel") || saw == "close of nil channel" {
				saw = sawPanic
			}
		}
	}()
	c, value := e.channels[s.cases[0].channel], s.cases[0].sends
	switch {
	case s.closes:
		c.Close()
		return sawClose
	case s.viaSelect:
		return e.executeSelect(s)
	case value != 0 && !s.hasDefault:
		c.Send(value)
		return sawSend(0)
	case !s.hasDefault:
		v, ok := c.Recv()
		return sawReceive(0, v, ok)
	case value != 0:
		if c.TrySend(value) {
			return sawSend(0)
		}
	default:
		if v, ok, ready := c.TryRecv(); ready {
			return sawReceive(0, v, ok)
		}
	}
	return sawDefault
}

func (e *execution) executeSelect(s statement) string {
	var cases []gmp.Case
	v, ok := -1, true // so that a receive that stores nothing is noticed
	for _, c := range s.cases {
		if c.sends != 0 {
			cases = append(cases, e.channels[c.channel].SendCase(&c.sends))
		} else {
			cases = append(cases, e.channels[c.channel].RecvCase(&v, &ok))
		}
	}
	if s.hasDefault {
		cases = append(cases, gmp.DefaultCase())
	}
	switch i := gmp.Select(cases...); {
	case i == len(s.cases):
		return sawDefault
	case s.cases[i].sends != 0:
		return sawSend(i)
	default:
		return sawReceive(i, v, ok)
	}
}

// explored returns p's outcomes under many schedules. Virtual time leaps only
// when every task waits, so those that wait for good are part of the outcome.
func explored(t *testing.T, p program, seed uint64) map[outcome]bool {
	outcomes := map[outcome]bool{}
	gmptest.Explore(quiet{t}, func(*gmptest.T) {
		e := start(p, new(gmp.WaitGroup), 0)
		gmp.Sleep(time.Hour)
		outcomes[e.outcome()] = true
	}, gmptest.Seed(seed), gmptest.Schedules(schedules()), gmptest.AllowLeaks(), gmptest.Watchdog(rig.HangTimeout))
	return outcomes
}

func schedules() int {
	if gmp.Engine() == "fast" {
		return 30
	}
	return 5
}

// quiet drops the line that Explore logs for each program.
type quiet struct{ *testing.T }

func (quiet) Log(...any)          {}
func (quiet) Logf(string, ...any) {}

func forbidden(got, allowed map[outcome]bool) error {
	for o := range got {
		if !allowed[o] {
			return fmt.Errorf("the tasks saw %q, but Go allows only %q", o, slices.Collect(maps.Keys(allowed)))
		}
	}
	return nil
}

func TestExploredOutcomesAreAllowed(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		p := programs.Draw(r, "program")
		if err := forbidden(explored(t, p, rapid.Uint64().Draw(r, "seed")), allowed(p)); err != nil {
			r.Fatal(err)
		}
	})
}

// ending returns p made to end: a new task closes every channel, and nothing waits on nil alone.
func (p program) ending() program {
	var closes []statement
	for c := range maxChannels {
		closes = append(closes, statement{closes: true, cases: []comm{{channel: c}}})
	}
	tasks := [][]statement{closes}
	for _, task := range p.tasks[:min(len(p.tasks), maxTasks-1)] {
		tasks = append(tasks, slices.DeleteFunc(slices.Clone(task), func(s statement) bool {
			return !s.closes && !s.hasDefault && !slices.ContainsFunc(s.cases, func(c comm) bool { return c.channel != nilChannel })
		}))
	}
	p.tasks = tasks
	return p
}

func TestRealOutcomesAreAllowed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := rapid.Map(programs, program.ending).Draw(t, "program")
		outcomes := map[outcome]bool{}
		onRuntime(t, configs.Draw(t, "config"), func() {
			for i := range uint8(schedules()) {
				var wg gmp.WaitGroup
				e := start(p, &wg, 2*i+1) // the closer always yields first, or little else would happen
				wg.Wait()
				outcomes[e.outcome()] = true
			}
		})
		if err := forbidden(outcomes, allowed(p)); err != nil {
			t.Fatal(err)
		}
	})
}

// Each fault is a gmp that runs a slightly different program than it was given.
func TestWrongChannelsAreCaught(t *testing.T) {
	eachStatement := func(change func(*statement)) func(program) program {
		return func(p program) program {
			p.tasks = slices.Clone(p.tasks)
			for i := range p.tasks {
				p.tasks[i] = slices.Clone(p.tasks[i])
				for j := range p.tasks[i] {
					change(&p.tasks[i][j])
				}
			}
			return p
		}
	}
	for name, fault := range map[string]func(program) program{
		"a buffer has a slot too many": func(p program) program { p.capacity[0]++; return p },
		"select does not wait":         eachStatement(func(s *statement) { s.hasDefault = s.hasDefault || s.viaSelect }),
		"select overlooks a case":      eachStatement(func(s *statement) { s.cases = s.cases[:min(len(s.cases), 2)] }),
	} {
		caught := false
		for seed := 0; seed < 200 && !caught; seed++ {
			p := programs.Example(seed)
			caught = forbidden(explored(t, fault(p), 0), allowed(p)) != nil
		}
		if !caught {
			t.Errorf("not caught: %s", name)
		}
	}
}

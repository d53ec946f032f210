//go:build countwrites

package sharing

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/bench/measure"
	"github.com/gmp/gmp/internal/bench/workload"
	"github.com/gmp/gmp/internal/sched/atomics"
	"github.com/gmp/gmp/internal/verify/rig"
)

// planted has its lines to itself, so its moves are its own.
var planted struct {
	_       [lineSize]byte
	n       atomics.Int64
	word    atomics.Word
	flag    atomics.Bool
	pointer atomics.Pointer[int]
	spin    atomics.SpinLock
	mutex   atomics.NativeMutex
	_       [lineSize]byte
}

func needFastEngine(t *testing.T) {
	if gmp.Engine() != "fast" {
		t.Skip("the counter needs the fast engine")
	}
}

// countTask counts a program that is one task.
func countTask(t *testing.T, procs int, task func()) Tally {
	t.Helper()
	needFastEngine(t)
	tally, err := Count(procs, func(rt *gmp.Runtime) error {
		return rt.Run(t.Context(), func() error { task(); return nil })
	})
	rig.Check(t, err)
	return tally
}

func isPlanted(s Source) bool {
	return s.Kind == Wide && !s.Timed && strings.HasPrefix(s.Position, "counter_test.go:")
}

func trafficFrom(t Tally, match func(Source) bool) (sum Traffic) {
	for _, c := range t.Causes {
		if match(c.Source) {
			sum.add(c.Traffic)
		}
	}
	return sum
}

func TestPlantedWriteIsReportedAsGrowing(t *testing.T) {
	tasks := func(n int, body func()) Tally {
		return countTask(t, 8, func() {
			var wg gmp.WaitGroup
			for range n {
				wg.Go(body)
			}
			wg.Wait()
		})
	}
	for name, c := range map[string]struct {
		small, large func()
		grows        bool
	}{
		"a write by each task": {func() { planted.n.Add(1) }, func() { planted.n.Add(1) }, true},
		"a read by each task":  {func() { planted.n.Load() }, func() { planted.n.Load() }, false},
		"as many at each size": {func() { planted.n.Add(1); planted.n.Add(1); planted.n.Add(1); planted.n.Add(1) }, func() { planted.n.Add(1) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			growing := Pair{Small: tasks(500, c.small), Large: tasks(2000, c.large)}.Growing()
			i := slices.IndexFunc(growing, func(g Growth) bool { return isPlanted(g.Worst.Source) })
			if (i >= 0) != c.grows || c.grows && (growing[i].Small != 500 || growing[i].Large != 2000) {
				t.Errorf("what grows is %+v", growing)
			}
		})
	}
}

func TestEveryKindOfWriteCounts(t *testing.T) {
	p := &planted
	for name, c := range map[string]struct {
		do     func()
		writes int
	}{
		"integer":       {func() { p.n.Store(1); p.n.Swap(2); p.n.Add(1); p.n.And(7); p.n.Or(8) }, 5},
		"failed swaps":  {func() { p.n.CompareAndSwap(-1, 0); p.word.CompareAndSwap(-1, 0) }, 2},
		"publish":       {func() { p.word.Publish(1) }, 1},
		"flag, pointer": {func() { p.flag.Store(true); p.pointer.Store(nil) }, 2},
		"spin lock":     {func() { p.spin.Lock(); p.spin.TryLock(); p.spin.Unlock() }, 3},
		"mutex":         {func() { p.mutex.Lock(); p.mutex.TryLock(); p.mutex.Unlock() }, 3},
		"loads":         {func() { p.n.Load(); p.word.Load(); p.flag.Load(); p.pointer.Load(); p.spin.Held() }, 0},
	} {
		if got := trafficFrom(countTask(t, 1, c.do), isPlanted).Writes; got != c.writes {
			t.Errorf("%s: counted %d writes, want %d", name, got, c.writes)
		}
	}
}

func TestLineMovesWhenItsWriterChanges(t *testing.T) {
	needFastEngine(t)
	const rounds = 5
	tally, err := Count(1, func(rt *gmp.Runtime) (err error) {
		for range rounds {
			planted.flag.Store(true)
			err = errors.Join(err, rt.Run(t.Context(), func() error {
				planted.n.Add(1)
				planted.n.Add(1)
				return nil
			}))
		}
		return err
	})
	rig.Check(t, err)
	if got, want := trafficFrom(tally, isPlanted), (Traffic{Writes: 3 * rounds, Moves: 2*rounds - 1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestRuntimesFieldsAreNamed(t *testing.T) {
	needFastEngine(t)
	const n = 100
	tally, err := Count(2, func(rt *gmp.Runtime) (err error) {
		for range n {
			err = errors.Join(err, rt.Go(func() {}))
		}
		return err
	})
	rig.Check(t, err)
	got := trafficFrom(tally, func(s Source) bool {
		return s.Field == "Group.global.size" && s.Function == "sched.(*Group).inject" && !s.Timed
	})
	if got.Writes != n {
		t.Errorf("%d submissions made %d writes to the global queue's size: %+v", n, got.Writes, tally.Causes)
	}
}

func TestProgramsOwnLinesAreKeptApart(t *testing.T) {
	const n = 1000
	exchange := func(messages int) Tally {
		return countTask(t, 1, func() {
			c := gmp.NewChan[int](0)
			gmp.Go(func() {
				for i := range messages {
					c.Send(i)
				}
				c.Close()
			})
			for range c.All() {
			}
		})
	}
	// Each message locks and unlocks the channel twice. The slack is for Run, whose locks may be contended.
	extra := exchange(n).ByKind[Program].Writes - exchange(0).ByKind[Program].Writes
	if extra < 4*n-n/10 || extra > 4*n+n/10 {
		t.Errorf("%d messages made %d writes to the program's lines, want 4 each", n, extra)
	}
}

func TestSurveyRunsEveryProgram(t *testing.T) {
	needFastEngine(t)
	programs, err := Programs()
	rig.Check(t, err)
	report, err := Survey{Programs: programs, Procs: []int{2}, Scale: 0.002, Runs: 1}.Run(measure.NewProgress(t.Output()))
	rig.Check(t, err)
	if len(report.Results) != len(programs) {
		t.Fatalf("%d results for %d programs", len(report.Results), len(programs))
	}
	for _, r := range report.Results {
		if large := r.Pairs[0].Large; large.Active == 0 || large.UntimedWrites() == 0 {
			t.Errorf("%s woke no processor: %+v", r.Workload, large)
		}
	}
}

func TestSurveyRejectsAWrongAnswer(t *testing.T) {
	needFastEngine(t)
	wrong := call("wrong", "step", 100, func(int) (uint64, error) { return 1, nil })
	_, err := Survey{Programs: []workload.Workload{wrong}, Procs: []int{1}, Scale: 1, Runs: 1}.Run(measure.NewProgress(t.Output()))
	if err == nil || !strings.Contains(err.Error(), "wrong result") {
		t.Errorf("got error %v", err)
	}
}

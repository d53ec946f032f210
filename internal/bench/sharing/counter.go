//go:build countwrites

package sharing

import (
	"cmp"
	"errors"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/bench/measure"
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/atomics"
	"github.com/gmp/gmp/internal/sched/engine"
)

// Count runs program on a new runtime, and counts the writes of the whole process from then until
// it returns. No other runtime may be at work. The caller fills in the tally's Operations.
func Count(procs int, program func(*gmp.Runtime) error) (Tally, error) {
	if gmp.Engine() != "fast" {
		return Tally{}, errors.New("counting writes needs the fast engine")
	}
	c := &counter{writers: make([]writer, 1+procs)}
	atomics.Observe(&atomics.Observer{Wrote: c.wrote, Made: c.made})
	defer atomics.Observe(nil)
	rt, err := measure.NewRuntime(gmp.Config{Procs: procs, StallAfter: -1})
	if err != nil {
		return Tally{}, err
	}
	start := time.Now()
	err = program(rt)
	elapsed := time.Since(start)
	atomics.Observe(nil)
	stats := rt.Stats()
	if err := errors.Join(err, measure.Shutdown(rt)); err != nil {
		return Tally{}, err
	}
	t := c.tally()
	t.Elapsed, t.Steals, t.Migrations = elapsed, int(stats.Steals), int(stats.Migrations)
	return t, nil
}

type counter struct {
	lines   shadow
	writers []writer // the first is everything that is not a processor, such as the monitor

	mu     sync.Mutex
	fields fieldMap
}

// A writer's counts are atomic because a machine that has lost its processor still writes in its name.
type writer struct {
	writes [kinds]atomic.Int64
	locked atomic.Bool // not a sync.Mutex: the monitor would hand off a task that waited for one
	sites  map[site]Traffic
	_      [lineSize]byte
}

// A site is a Source whose names have yet to be looked up.
type site struct {
	address uintptr
	kind    Kind
	callers [8]uintptr
}

func (c *counter) made(x any) {
	v, kind := reflect.ValueOf(x), Local
	switch x.(type) {
	case *sched.Runtime, *sched.Group:
		kind = Wide
		c.mu.Lock()
		defer c.mu.Unlock()
		c.fields.add(v)
	}
	c.lines.mark(v.Pointer(), v.Type().Elem().Size(), kind)
}

func (c *counter) wrote(address uintptr) {
	l, index := c.lines.at(address), 1+sched.Writer()
	w, kind := &c.writers[index], Kind(l.kind.Load())
	if isPackageVariable(address) {
		kind = Wide
	}
	w.writes[kind].Add(1)
	if moved := l.take(index); moved || kind == Wide {
		s := site{address: address, kind: kind}
		engine.Callers(&s.callers)
		w.record(&s, moved)
	}
}

func (w *writer) record(s *site, moved bool) {
	for w.locked.Swap(true) {
		runtime.Gosched()
	}
	if w.sites == nil {
		w.sites = map[site]Traffic{}
	}
	traffic := w.sites[*s]
	traffic.Writes++
	if moved {
		traffic.Moves++
	}
	w.sites[*s] = traffic
	w.locked.Store(false)
}

// tally needs the runtime to have stopped.
func (c *counter) tally() (t Tally) {
	causes, places := map[Source]Cause{}, places{}
	for i := range c.writers {
		w := &c.writers[i]
		if i > 0 && w.writes[Local].Load() > 0 {
			t.Active++
		}
		for kind := range kinds {
			t.ByKind[kind].Writes += int(w.writes[kind].Load())
		}
		counted := map[Source]bool{}
		for s, traffic := range w.sites {
			source := places.of(s.callers)
			if source.Kind = s.kind; s.kind == Wide {
				source.Field, source.Line = c.fields.name(s.address)
			}
			cause := causes[source]
			cause.Source = source
			cause.add(traffic)
			if !counted[source] {
				counted[source] = true
				cause.Writers++
			}
			causes[source] = cause
			t.ByKind[s.kind].Moves += traffic.Moves
		}
	}
	for _, cause := range causes {
		t.Causes = append(t.Causes, cause)
	}
	slices.SortFunc(t.Causes, func(a, b Cause) int {
		return cmp.Or(cmp.Compare(b.Writes, a.Writes), cmp.Compare(a.Position, b.Position))
	})
	return t
}

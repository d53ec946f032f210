package measure

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/gmp/gmp/internal/bench/workload"
)

// A Weight is what a population cost.
type Weight struct {
	// Bytes is the live heap and stacks that it added at its peak.
	Bytes int64 `json:"bytes"`
	// Time is for making it and letting it go.
	Time time.Duration `json:"time_ns"`
}

type weighRequest struct {
	Population string
	On         side
	Size       int
}

type side string

const (
	onGoroutines side = "goroutines"
	onGMP        side = "gmp"
)

func (r weighRequest) send() (Weight, error) {
	w, err := AskOnce[Weight](r, []string{ProbeCommand, "weigh"})
	if err != nil {
		return w, fmt.Errorf("%d %s on %s: %w", r.Size, r.Population, r.On, err)
	}
	return w, nil
}

func weigh(r weighRequest) (w Weight, err error) {
	all := workload.Populations()
	i := slices.IndexFunc(all, func(p workload.Population) bool { return p.Name == r.Population })
	if i < 0 || r.On == onGoroutines && all[i].OnGoroutines == nil {
		return w, fmt.Errorf("no population %q on %s", r.Population, r.On)
	}
	p := all[i]
	if r.On == onGoroutines {
		return weighProgram(r.Size, func(atPeak func()) (int, error) { return p.OnGoroutines(r.Size, atPeak), nil })
	}
	rt, err := NewRuntime(p.Config)
	if err != nil {
		return w, err
	}
	w, err = weighProgram(r.Size, func(atPeak func()) (int, error) { return p.OnGMP(rt, r.Size, atPeak) })
	return w, errors.Join(err, Shutdown(rt))
}

func weighProgram(size int, program func(atPeak func()) (count int, err error)) (w Weight, err error) {
	before := LiveBytes()
	var weighing time.Duration
	start := time.Now()
	count, err := program(func() {
		paused := time.Now()
		w.Bytes = LiveBytes() - before
		weighing = time.Since(paused)
	})
	w.Time = time.Since(start) - weighing
	if err == nil && count != size {
		err = fmt.Errorf("wrong result: counted %d of %d", count, size)
	}
	return w, err
}

// LiveBytes returns the heap and stacks that are in use.
func LiveBytes() int64 {
	// It takes two collections to empty a sync.Pool.
	runtime.GC()
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc + m.StackInuse)
}

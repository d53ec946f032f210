package shares

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched/cputime"
)

// unitSteps takes about 5 µs, so that a switch is small beside it.
const unitSteps = 4000

// A meter counts one worker's units, on a cache line of its own.
type meter struct {
	units atomic.Int64
	state uint64
	_     [112]byte
}

// work does one unit. Each step needs the one before and touches no memory, so it
// takes the same time whoever runs it.
//
//go:noinline
func (m *meter) work() {
	x := m.state
	for range unitSteps {
		x = x*6364136223846793005 + 1442695040888963407
	}
	m.state = x
	m.units.Add(1)
}

// A load is workers that compute until it is stopped.
type load struct {
	meters  []*meter
	stopped atomic.Bool
	running sync.WaitGroup
	err     error
}

func (l *load) add(start func(func()) error, worker func(*meter)) {
	m := new(meter)
	l.meters = append(l.meters, m)
	l.running.Add(1)
	if err := start(func() { defer l.running.Done(); worker(m) }); err != nil {
		l.running.Done()
		l.err = err
	}
}

func goroutines(n int) *load {
	l := new(load)
	for range n {
		l.add(func(f func()) error { go f(); return nil }, func(m *meter) {
			for !l.stopped.Load() {
				m.work()
			}
		})
	}
	return l
}

func tasks(g *gmp.Group, n int) *load {
	l := new(load)
	for range n {
		l.add(g.Go, func(m *meter) {
			for !l.stopped.Load() {
				m.work()
				gmp.Checkpoint()
			}
		})
	}
	return l
}

// pingPong is two tasks that take turns, so only one is ever runnable.
func pingPong(g *gmp.Group) *load {
	l := new(load)
	player := func(in, out *gmp.Chan[struct{}]) func(*meter) {
		return func(m *meter) {
			defer out.Close()
			for range in.All() {
				if l.stopped.Load() {
					return
				}
				m.work()
				out.Send(struct{}{})
			}
		}
	}
	ping, pong := gmp.NewChan[struct{}](1), gmp.NewChan[struct{}](1)
	ping.Send(struct{}{})
	l.add(g.Go, player(ping, pong))
	l.add(g.Go, player(pong, ping))
	return l
}

func (l *load) units() (n int64) {
	for _, m := range l.meters {
		n += m.units.Load()
	}
	return n
}

// stop ends the loads together, since one may be starving another.
func stop(loads ...*load) (err error) {
	for _, l := range loads {
		l.stopped.Store(true)
	}
	for _, l := range loads {
		l.running.Wait()
		err = errors.Join(err, l.err)
	}
	return err
}

// A reading is what happened during a window.
type reading struct {
	rates []float64 // units a second, for each load
	// The whole process's use of the CPU, if the system can say.
	cores     float64
	haveCores bool
}

// watch lets the loads settle, watches them for a window, and stops them.
func watch(window time.Duration, loads ...*load) (reading, error) {
	time.Sleep(window / 10)
	r := reading{rates: make([]float64, len(loads))}
	cpuBefore, errBefore := cputime.Process()
	start := time.Now()
	for i, l := range loads {
		r.rates[i] = -float64(l.units())
	}
	time.Sleep(window)
	elapsed := time.Since(start).Seconds()
	for i, l := range loads {
		r.rates[i] = (r.rates[i] + float64(l.units())) / elapsed
	}
	cpuAfter, errAfter := cputime.Process()
	r.cores, r.haveCores = (cpuAfter-cpuBefore).Seconds()/elapsed, errBefore == nil && errAfter == nil
	return r, stop(loads...)
}

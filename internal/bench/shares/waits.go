package shares

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/gmp/gmp"
)

// longestWait calls f again and again for about d.
func longestWait(name string, d time.Duration, f func() (time.Duration, error)) (Figure, error) {
	var longest time.Duration
	for end := time.Now().Add(d); longest == 0 || time.Now().Before(end); time.Sleep(5 * time.Millisecond) {
		waited, err := f()
		if err != nil {
			return Figure{}, err
		}
		longest = max(longest, waited)
	}
	return figure(name, longest.Seconds()*1e3, "ms"), nil
}

func timeRun(g *gmp.Group, f func()) (time.Duration, error) {
	start := time.Now()
	err := g.Run(context.Background(), func() error { f(); return nil })
	return time.Since(start), err
}

// lopsided has one processor, and a busy group of the greatest weight beside one of the least.
func lopsided(f func(heavy, light *gmp.Group) error) error {
	return withGroups(1, []gmp.GroupConfig{{Weight: 1_000_000}, {Weight: 1}}, func(_ *gmp.Runtime, g []*gmp.Group) error {
		busy := tasks(g[0], 1)
		return errors.Join(f(g[0], g[1]), stop(busy))
	})
}

func shutOut(window time.Duration) (figures []Figure, err error) {
	err = lopsided(func(_, light *gmp.Group) error {
		f, err := longestWait("longest wait for a turn after an overrun, at 1:1,000,000", window, func() (time.Duration, error) {
			_, errOverrun := timeRun(light, func() { compute(20 * time.Millisecond) })
			waited, err := timeRun(light, func() {})
			return waited, errors.Join(errOverrun, err)
		})
		figures = append(figures, f.atMost(110))
		return err
	})
	return figures, err
}

type permit struct{ *gmp.Semaphore }

func (p permit) Lock()   { p.Acquire(context.Background(), 1) }
func (p permit) Unlock() { p.Release(1) }

func inversion(window time.Duration) (figures []Figure, err error) {
	mutex, rw, semaphore := new(gmp.Mutex), new(gmp.RWMutex), permit{gmp.NewSemaphore(1)}
	for _, c := range []struct {
		name         string
		light, heavy sync.Locker
	}{{"Mutex", mutex, mutex}, {"RWMutex", rw.RLocker(), rw}, {"Semaphore", semaphore, semaphore}} {
		err := lopsided(func(heavy, light *gmp.Group) error {
			holder := tasks(light, 20)
			holder.add(light.Go, func(m *meter) {
				for !holder.stopped.Load() {
					c.light.Lock()
					for range 2 * time.Millisecond / unitTime() {
						m.work()
						gmp.Checkpoint()
					}
					c.light.Unlock()
				}
			})
			defer holder.stopped.Store(true) // it ends once the busy group has
			// At equal weights, the holder soon gets a turn and takes the lock.
			taken := make(chan struct{})
			err := heavy.SetConfig(gmp.GroupConfig{Weight: 1})
			light.Go(func() { close(taken) })
			<-taken
			err = errors.Join(err, heavy.SetConfig(gmp.GroupConfig{Weight: 1_000_000}))
			f, errWait := longestWait("longest wait for a "+c.name+" that the light group holds for 2 ms", window/2, func() (time.Duration, error) {
				return timeRun(heavy, func() { c.heavy.Lock(); defer c.heavy.Unlock() })
			})
			figures = append(figures, f.atMost(30))
			return errors.Join(err, errWait)
		})
		if err != nil {
			return nil, err
		}
	}
	return figures, nil
}

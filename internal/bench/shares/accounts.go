package shares

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched/cputime"
)

// The jobs here are like library code: they never call gmp.

// compute does as many units as take about d on a core to itself.
func compute(d time.Duration) {
	var m meter
	for range max(d/unitTime(), 1) {
		m.work()
	}
}

var unitTime = sync.OnceValue(func() time.Duration {
	var m meter
	return time.Duration(nanosEach(20*time.Millisecond, 1, m.work))
})

// closedLoop has each client run one job after another, and counts those that began within d.
func closedLoop(g *gmp.Group, clients int, d time.Duration, job func() error) (jobs int64, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), d)
	defer cancel()
	var running sync.WaitGroup
	var done atomic.Int64
	errs := make([]error, clients)
	for i := range errs {
		running.Go(func() {
			for errs[i] == nil {
				if errs[i] = g.Run(ctx, job); errs[i] == nil {
					done.Add(1)
				}
			}
			if errs[i] == ctx.Err() {
				errs[i] = nil
			}
		})
	}
	running.Wait()
	return done.Load(), errors.Join(errs...)
}

// processTime returns the CPU time that the process uses during f.
func processTime(f func() error) (time.Duration, error) {
	before, errBefore := cputime.Process()
	err := f()
	after, errAfter := cputime.Process()
	return after - before, errors.Join(errBefore, err, errAfter)
}

// slowEcho returns a call that takes a loopback round trip and a millisecond.
func slowEcho(clients int) (call func() error, stop func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, nil, err
	}
	defer listener.Close()
	idle := make(chan net.Conn, clients)
	stop = func() {
		for len(idle) > 0 {
			(<-idle).Close()
		}
	}
	for range clients {
		near, err := net.Dial("tcp", listener.Addr().String())
		if err != nil {
			return nil, stop, err
		}
		idle <- near
		far, err := listener.Accept()
		if err != nil {
			return nil, stop, err
		}
		go func() {
			defer far.Close()
			for b := make([]byte, 1); ; far.Write(b) {
				if _, err := far.Read(b); err != nil {
					return
				}
				time.Sleep(time.Millisecond)
			}
		}()
	}
	return func() error {
		conn, b := <-idle, []byte{1}
		defer func() { idle <- conn }()
		_, errWrite := conn.Write(b)
		_, errRead := io.ReadFull(conn, b)
		return errors.Join(errWrite, errRead)
	}, stop, nil
}

func accounts(window time.Duration) (figures []Figure, err error) {
	const most = 12
	call, stop, err := slowEcho(most)
	if stop != nil {
		defer stop()
	}
	if err != nil {
		return nil, err
	}
	mix := func(d time.Duration) func() error {
		return func() error {
			compute(d)
			time.Sleep(3 * d)
			compute(d)
			err := call()
			compute(d)
			return err
		}
	}
	for _, d := range []time.Duration{300 * time.Microsecond, 10 * time.Millisecond} {
		for _, clients := range []int{1, most} {
			err := withGroups(cores(), []gmp.GroupConfig{{}}, func(_ *gmp.Runtime, g []*gmp.Group) error {
				used, err := processTime(func() error { _, err := closedLoop(g[0], clients, window, mix(d)); return err })
				name := fmt.Sprintf("CPUTime over the process's: %d at once compute for %v, sleep and call", clients, d)
				figures = append(figures, figure(name, ratio(float64(g[0].Stats().CPUTime), float64(used)), "").atLeast(0.85).atMost(1.15))
				return err
			})
			if err != nil {
				return nil, err
			}
		}
	}
	bystander, err := sleeperBesideWork(window)
	return append(figures, bystander), err
}

func sleeperBesideWork(window time.Duration) (f Figure, err error) {
	err = withGroups(cores(), []gmp.GroupConfig{{}, {Preempt: true}}, func(_ *gmp.Runtime, g []*gmp.Group) error {
		var other sync.WaitGroup
		var errOther error
		other.Go(func() {
			_, errOther = closedLoop(g[1], 1, window, func() error { compute(20 * time.Millisecond); return nil })
		})
		_, err := closedLoop(g[0], 4, window, func() error { time.Sleep(5 * time.Millisecond); return nil })
		other.Wait()
		part := ratio(float64(g[0].Stats().CPUTime), float64(g[1].Stats().CPUTime))
		f = figure("the bill for 4 that sleep, over that for one that computes beside them", 100*part, "%").atMost(15)
		return errors.Join(err, errOther)
	})
	return f, err
}

// limits checks that caps hold over jobs that cannot be stopped.
func limits(window time.Duration) (figures []Figure, err error) {
	const work = 10 * time.Millisecond
	plain := func() error { compute(work); return nil }
	afterWait := func() error { time.Sleep(time.Millisecond); return plain() }
	for _, c := range []struct {
		name   string
		config gmp.GroupConfig
		job    func() error
		want   float64
	}{
		{"MaxCPU 0.1, jobs of 10 ms", gmp.GroupConfig{MaxCPU: 0.1}, plain, 0.1},
		{"MaxCPU 0.1, the same after a wait", gmp.GroupConfig{MaxCPU: 0.1}, afterWait, 0.1},
		{"MaxProcs 1, the same after a wait", gmp.GroupConfig{MaxProcs: 1}, afterWait, 1},
	} {
		err := withGroups(cores(), []gmp.GroupConfig{c.config}, func(_ *gmp.Runtime, g []*gmp.Group) error {
			start := time.Now()
			used, err := processTime(func() error { _, err := closedLoop(g[0], 64, 3*window, c.job); return err })
			got := ratio(float64(used), float64(time.Since(start)))
			figures = append(figures, figure(c.name, got, " cores").atLeast(c.want*8/10).atMost(c.want*12/10))
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	err = withGroups(cores(), []gmp.GroupConfig{{}, {MaxProcs: 1}}, func(_ *gmp.Runtime, g []*gmp.Group) error {
		wait := func() error { time.Sleep(2 * time.Millisecond); return nil }
		free, errFree := closedLoop(g[0], 32, window/2, wait)
		limited, errLimited := closedLoop(g[1], 32, window/2, wait)
		figures = append(figures, figure("waits of 2 ms under MaxProcs 1, over those without", ratio(float64(limited), float64(free)), "").atLeast(0.5))
		return errors.Join(errFree, errLimited)
	})
	return figures, err
}

package latency

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/bench/measure"
)

const (
	tasks = 64
	// yieldEvery is for the goroutines that cooperate without gmp.
	yieldEvery = 200 * time.Microsecond
)

// A background is a work, and a way of running it.
type background struct {
	work     work
	runBy    string
	workers  int
	run      runner
	baseline bool
}

// A runner calls the workers, gives done the result of each, and waits for them all.
type runner func(workers []worker, stop *atomic.Bool, done func(int64, error)) error

func backgrounds(cores int) []background {
	onGMP := fmt.Sprint(tasks, " gmp tasks")
	all := []background{{work: noWork, run: onGoroutines(plainly)}}
	if cores > 1 {
		all = append(all, background{hashing, goroutines(cores-1, ", leaving a core free"), cores - 1, onGoroutines(plainly), false})
	}
	all = append(all,
		background{hashing, goroutines(cores, ""), cores, onGoroutines(plainly), true},
		background{hashing, goroutines(cores, " calling Gosched"), cores, onGoroutines(withGosched), false})
	if runtime.GOOS != "windows" { // where Go does not poll pipes
		all = append(all, background{hashing, goroutines(cores, " yielding through the poller"), cores, onGoroutines(throughPoller), false})
	}
	return append(all,
		background{hashing, onGMP, tasks, asTasks, false},
		background{exports, goroutines(cores, ""), cores, onGoroutines(plainly), true},
		background{exports, onGMP, tasks, asTasks, false})
}

func goroutines(n int, how string) string {
	if n == 1 {
		return "1 goroutine" + how
	}
	return fmt.Sprint(n, " goroutines", how)
}

func (b background) prepare() []worker {
	workers := make([]worker, b.workers)
	for i := range workers {
		workers[i] = b.work.prepare()
	}
	return workers
}

// during runs the workers for as long as f takes.
func (b background) during(workers []worker, f func() error) (bytes int64, elapsed time.Duration, err error) {
	runtime.GC() // Nobody pays for the garbage of the one before.

	var stop atomic.Bool
	var mu sync.Mutex
	ended, start := make(chan error), time.Now()
	go func() {
		ended <- b.run(workers, &stop, func(n int64, failed error) {
			mu.Lock()
			defer mu.Unlock()
			bytes, elapsed, err = bytes+n, time.Since(start), errors.Join(err, failed)
		})
	}()
	failed := f()
	stop.Store(true)
	failed = errors.Join(failed, <-ended)
	return bytes, elapsed, errors.Join(err, failed)
}

func asTasks(workers []worker, stop *atomic.Bool, done func(int64, error)) (err error) {
	rt, err := measure.NewRuntime(gmp.Config{Procs: runtime.GOMAXPROCS(0)})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, measure.Shutdown(rt)) }()
	g, err := rt.NewGroup(gmp.GroupConfig{Name: "background"})
	if err != nil {
		return err
	}
	var running sync.WaitGroup
	defer running.Wait() // since Shutdown waits only so long
	for _, w := range workers {
		running.Add(1)
		if err := g.Go(func() { defer running.Done(); done(w(gmp.CheckpointWriter, stop)) }); err != nil {
			running.Done()
			return err
		}
	}
	return nil
}

func onGoroutines(call func(worker, *atomic.Bool) (int64, error)) runner {
	return func(workers []worker, stop *atomic.Bool, done func(int64, error)) error {
		var running sync.WaitGroup
		for _, w := range workers {
			running.Go(func() { done(call(w, stop)) })
		}
		running.Wait()
		return nil
	}
}

func plainly(w worker, stop *atomic.Bool) (int64, error) {
	return w(func(w io.Writer) io.Writer { return w }, stop)
}

func withGosched(w worker, stop *atomic.Bool) (int64, error) {
	return w(yielding(func() error { runtime.Gosched(); return nil }), stop)
}

// throughPoller yields by waiting on a pipe that is already readable. Only Go's
// look at the network can end that wait.
func throughPoller(w worker, stop *atomic.Bool) (int64, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer reader.Close()
	defer writer.Close()
	raw, err := reader.SyscallConn()
	if err != nil {
		return 0, err
	}
	var token [1]byte
	return w(yielding(func() error {
		var sendErr error
		sent := false
		err := raw.Read(func(uintptr) (done bool) {
			if done, sent = sent, true; !done {
				_, sendErr = writer.Write(token[:])
			}
			return done || sendErr != nil
		})
		if err = errors.Join(err, sendErr); err == nil {
			_, err = reader.Read(token[:])
		}
		return err
	}), stop)
}

func yielding(yield func() error) func(io.Writer) io.Writer {
	return func(w io.Writer) io.Writer { return &yielder{w: w, yield: yield} }
}

// A yielder yields between writes, at most once in yieldEvery.
type yielder struct {
	w     io.Writer
	yield func() error
	last  time.Time
}

func (y *yielder) Write(p []byte) (int, error) {
	if time.Since(y.last) >= yieldEvery {
		if err := y.yield(); err != nil {
			return 0, err
		}
		y.last = time.Now()
	}
	return y.w.Write(p)
}

package soak

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gmp/gmp"
)

const mostProcs = 1024

// A round is the life of one runtime.
type round struct {
	policy gmp.Policy
	procs  int
	mix    []activity
	rand   *rand.Rand // belongs to live

	rt      *gmp.Runtime
	groups  []*gmp.Group // the workers'; none limits jobs, so that workers may wait for any
	menu    []int        // the places in mix that workers choose from
	ledgers []ledger     // one for each activity in mix, then the round's own

	over          atomic.Bool   // workers should stop
	progress      atomic.Uint64 // activities finished
	connections   atomic.Int32
	hogs          atomic.Int32 // now
	floods, debts atomic.Int32 // so far
	stranded      int          // goroutines that are expected to stay
	failure       atomic.Pointer[error]
}

func newRound(seed uint64, policy gmp.Policy, procs int, mix []activity) *round {
	return &round{
		policy: policy, procs: procs, mix: mix,
		rand:    rand.New(rand.NewPCG(seed, uint64(procs)<<8|uint64(policy))),
		ledgers: make([]ledger, len(mix)+1),
	}
}

func (r *round) reusesStacks() bool { return gmp.Engine() == "fast" && r.policy != gmp.KernelThreads }

// fail ends the round, and keeps the first error.
func (r *round) fail(err error) {
	r.failure.CompareAndSwap(nil, &err)
	r.over.Store(true)
}

func (r *round) err() error {
	if err := r.failure.Load(); err != nil {
		return *err
	}
	return nil
}

func (r *round) run(length, hangTimeout time.Duration, log io.Writer) error {
	before, err := takeCensus()
	if err != nil {
		return err
	}
	if err := r.open(); err != nil {
		return err
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		r.live(length)
	}()
	if !r.await(done, length+hangTimeout) {
		r.dump(log, hangTimeout)
		return errors.Join(r.err(), fmt.Errorf("hung: no activity has finished for %v", hangTimeout))
	}
	if err := errors.Join(r.err(), r.balance()); err != nil {
		return err
	}
	before.goroutines += r.stranded
	return before.awaitReturn(hangTimeout, log)
}

func (r *round) open() (err error) {
	r.rt, err = gmp.New(gmp.Config{
		Procs:              r.procs,
		Policy:             r.policy,
		QueueSize:          pick(r.rand, 0, 0, 1, 2, 5, 16),
		Steal:              pick(r.rand, gmp.StealDefault, gmp.StealHalfUp, gmp.StealOne),
		DisablePollerYield: r.rand.IntN(4) == 0,
		StallAfter:         -1,
		SummaryEvery:       -1,
		PanicHandler:       r.handlePanic,
	})
	if err != nil {
		return err
	}
	r.groups = []*gmp.Group{r.rt.Root()}
	for range pick(r.rand, 0, 1, 3) {
		parent := pick(r.rand, r.groups...)
		var g *gmp.Group
		if parent != r.rt.Root() && r.rand.IntN(2) == 0 {
			g = parent.Keyed(fmt.Sprint(len(r.groups)))
		} else if g, err = parent.NewGroup(randomShare(r.rand)); err != nil {
			return err
		}
		r.groups = append(r.groups, g)
	}
	return nil
}

// live runs the workers and shuts the runtime down. Any new work would make up
// for a lost wake-up, so some rounds have one worker and no disturbance, and
// every round ends undisturbed.
func (r *round) live(length time.Duration) {
	own := &agent{round: r, rand: r.rand, name: "round", ledger: &r.ledgers[len(r.mix)]}
	// Half of the rounds dwell on a few activities, which the rest would dilute.
	r.menu = r.rand.Perm(len(r.mix))
	if own.oneIn(2) {
		r.menu = r.menu[:min(3, len(r.menu))]
	}
	var workers, outsiders sync.WaitGroup
	for range pick(r.rand, 1, 4, 16, 16, 48) {
		worker := own.fork()
		workers.Add(1)
		own.submit(pick(r.rand, r.groups...).Go, func() {
			defer workers.Done()
			worker.work()
		})
	}
	if own.oneIn(16) {
		own.strand()
	}
	if own.oneIn(4) {
		time.Sleep(length)
	} else {
		own.disturb(length, &outsiders)
	}
	r.over.Store(true)

	if own.oneIn(2) {
		workers.Wait()
	}
	if own.oneIn(2) {
		outsiders.Go(own.fork().submitUntilClosed)
	}
	own.check(r.rt.Shutdown(context.Background()))
	ran := own.ledger[tasks].out.count.Load()
	outsiders.Wait()
	if late := own.ledger[tasks].out.count.Load() - ran; late > 0 {
		own.failf("%d tasks ran after Shutdown had returned", late)
	}
}

// await reports whether done is closed before progress stops for a whole period.
func (r *round) await(done <-chan struct{}, period time.Duration) bool {
	for {
		progress := r.progress.Load()
		select {
		case <-done:
			return true
		case <-time.After(period):
			if r.progress.Load() == progress {
				return false
			}
		}
	}
}

func (r *round) dump(log io.Writer, hangTimeout time.Duration) {
	pprof.Lookup("goroutine").WriteTo(log, 1)
	// These take the scheduler's locks, which may be what is stuck.
	done := make(chan struct{})
	go func() {
		defer close(done)
		fmt.Fprintf(log, "%+v\n\n", r.rt.Stats())
		r.rt.Dump(log)
	}()
	r.await(done, max(hangTimeout, 10*time.Second))
}

func (r *round) balance() error {
	err := r.ledgers[len(r.mix)].balance("round")
	for i, a := range r.mix {
		err = errors.Join(err, r.ledgers[i].balance(a.name))
	}
	if s := r.rt.Stats(); s.Spawned != s.Completed || s.Running != 0 || s.Queued != 0 || s.Parked != 0 {
		err = errors.Join(err, fmt.Errorf("after Shutdown, Stats shows tasks: %+v", s))
	}
	return err
}

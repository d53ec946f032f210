package sched

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/gmp/gmp/internal/netpoll"
	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched/atomics"
	"github.com/gmp/gmp/internal/sched/engine"
	"github.com/gmp/gmp/internal/sched/timers"
)

// ErrClosed is the refusal of a runtime or group that takes no more work.
var ErrClosed = errors.New("closed")

// A cacheLine keeps what is written often away from what is read often.
type cacheLine [64]byte

// A Runtime is a set of processors and the machines that serve them. Its fields are
// grouped by who may touch them.
type Runtime struct {
	// Fixed before the first task. Anyone reads them.
	cfg         Config
	kind        engine.Kind
	root        *Group
	director    Director      // nil unless it is a Stepper, or was made by the task of one
	done        chan struct{} // closed once it has stopped
	monitorWake chan struct{}
	heldClock   atomics.NativePointer[atomic.Int64] // see HoldClock

	// Seldom written. Anyone reads them, with no lock.
	allProcs   atomics.Pointer[[]*processor] // under mu; only grows, and is replaced, never changed
	procs      atomics.Int32                 // under mu; how many of them are in use
	goMaxProcs atomics.Int32                 // under mu; GOMAXPROCS, as of lately
	poller     atomics.Pointer[Poller]       // once, by the first task to wait for a socket
	tracer     atomics.Pointer[Tracer]       // with the world stopped
	closing    atomics.Bool                  // once, by Close
	grouped    atomics.NativeBool            // once, by the first group besides the root
	preemptive atomics.Bool                  // once, by the first group with Preempt
	stopStep   atomics.NativeInt32           // by the monitor

	// The two counts that say whether to wake a machine; see idle.go. Whoever queues a
	// task reads them, with no lock.
	_         cacheLine
	idleCount atomics.Int32 // len(idleProcs); written under mu
	spinning  atomics.Int32 // written by machines as they start and stop, and by wake
	_         cacheLine

	// Which processors and machines are idle. Anyone may touch these, under mu.
	mu            sharedLock
	idleProcs     []*processor
	heldProcs     int
	acquisitions  uint64 // of idle processors, ever
	procsChosen   bool   // by the user, so they do not follow GOMAXPROCS
	machines      int
	machinesMade  uint32
	idleMachines  []*machine // most recently idle last
	watcher       watcher    // the idle machine that is not in that list
	detached      detachedSet
	monitorAsleep bool // it must be woken when a processor is taken
	stopped       bool
	seeds         *rand.Rand

	// Parts with a lock of their own, or that need none. Anyone may use them.
	_                cacheLine
	fair             fairQueue
	groups           groupSet
	ledger           ledger
	locks            watchedLocks
	nextRoom         atomics.Int64 // see makeRoom
	stacks           stackPool
	_                cacheLine
	timers           timers.Heap[expirer] // those that no processor set; every search reads it
	_                cacheLine
	yielders         netpoll.Yielders
	ticketBlocks     atomics.Uint64
	stalls           atomics.Uint64
	bases            atomics.NativeWaitGroup // the machines' goroutines, for Shutdown to wait on
	raiseThreadLimit sync.Once
	directed         directed // has rules of its own
}

// New starts a runtime. It has no machines until it has work.
func New(cfg Config) *Runtime {
	rt := newRuntime(cfg)
	rt.procsChosen = !cfg.FollowGOMAXPROCS
	rt.resize(func() int { return cfg.Procs })
	go newMonitor(rt).run()
	return rt
}

func newRuntime(cfg Config) *Runtime {
	fast, _ := engine.Choose()
	rt := &Runtime{
		cfg:         cfg,
		kind:        engine.Goroutine,
		done:        make(chan struct{}),
		monitorWake: make(chan struct{}, 1),
		seeds:       rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64())),
	}
	atomics.Made(rt)
	if cfg.ThreadPerTask {
		rt.kind = engine.Thread
	} else if fast {
		rt.kind = engine.Coroutine
	}
	if !cfg.LocalQueues {
		rt.cfg.QueueSize = 0
	}
	rt.mu.rank, rt.fair.mu.rank, rt.stacks.mu.rank = rankRuntime, rankFair, rankStackPool
	rt.watcher.init()
	rt.ledger.init()
	rt.allProcs.Store(new([]*processor))
	rt.root = rt.newGroup(nil, RootName, Limits{Weight: DefaultWeight})
	rt.root.listed.Store(true)
	return rt
}

// Root returns the group of tasks that were put in no other.
func (rt *Runtime) Root() *Group { return rt.root }

// Owns reports whether t, which may be nil, is one of rt's tasks.
func (rt *Runtime) Owns(t *Task) bool { return t != nil && t.group.rt == rt }

func (rt *Runtime) processors() []*processor { return *rt.allProcs.Load() }

// SetProcs changes the number of processors in use, for good. A surplus one is given up
// at its task's next scheduling point, and others adopt its queues and timers.
func (rt *Runtime) SetProcs(n int) {
	rt.resize(func() int {
		rt.procsChosen = true
		return n
	})
}

// followGOMAXPROCS notices a change of GOMAXPROCS, which Go makes by itself when a
// container's CPU limit changes.
func (rt *Runtime) followGOMAXPROCS() {
	if runtime.GOMAXPROCS(0) == int(rt.goMaxProcs.Load()) {
		return
	}
	rt.resize(func() int {
		if rt.procsChosen {
			return 0
		}
		return DefaultProcs(int(rt.goMaxProcs.Load()), rt.cfg.MaxMachines)
	})
}

// DefaultProcs is the number of processors of a runtime that follows GOMAXPROCS.
func DefaultProcs(goMaxProcs, maxMachines int) int { return min(goMaxProcs, MaxProcs, maxMachines) }

// resize reads GOMAXPROCS again, and then calls procs, under rt.mu, for the new number,
// or 0 to leave it.
func (rt *Runtime) resize(procs func() int) {
	goMaxProcs := runtime.GOMAXPROCS(0)
	rt.mu.Lock()
	rt.goMaxProcs.Store(int32(goMaxProcs))
	n := procs()
	if rt.cfg.OneProcessor {
		n = min(n, 1)
	}
	if n > 0 {
		rt.useProcs(n)
	}
	rt.mu.Unlock()
	rt.wakeIfNeeded()
}

// useProcs needs rt.mu.
func (rt *Runtime) useProcs(n int) {
	if rt.director != nil { // it has none, and the number is only for Stats
		rt.procs.Store(int32(n))
		return
	}
	all := rt.processors()
	for len(all) < n {
		p := newProcessor(rt, len(all))
		atomics.Made(p)
		if tr := rt.tracer.Load(); tr != nil {
			p.trace = tr.newBuffer(p.index)
		}
		all = append(all, p)
	}
	rt.allProcs.Store(&all)
	rt.procs.Store(int32(n))
	rt.tracer.Load().record(trace.Event{Kind: trace.Resize, Arg: uint64(n)})
	rt.idleProcs = rt.idleProcs[:0]
	for i := n - 1; i >= 0; i-- { // the first is taken first
		if !all[i].held {
			rt.idleProcs = append(rt.idleProcs, all[i])
		}
	}
	rt.idleCount.Store(int32(len(rt.idleProcs)))
	for _, p := range all[n:] {
		p.interrupt()
	}
}

// ContextKey is the key under which the context of a gmp.Runtime holds its *Runtime.
// It is how gmp's own tests reach what the API does not offer.
type ContextKey struct{}

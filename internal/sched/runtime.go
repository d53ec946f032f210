package sched

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched/atomics"
	"github.com/gmp/gmp/internal/sched/engine"
	"github.com/gmp/gmp/internal/sched/timers"
)

// ErrClosed is the refusal of a runtime or group that takes no more work.
var ErrClosed = errors.New("closed")

// A cacheLine keeps what is written often away from what is read often.
type cacheLine [64]byte

// A Runtime is a set of processors and the machines that serve them.
type Runtime struct {
	cfg      Config
	kind     engine.Kind
	root     *Group
	director Director
	procs    atomics.Pointer[[]*processor] // only grows; replaced, never changed
	want     atomics.Int32                 // how many of them are in use
	threads  atomics.Int32                 // GOMAXPROCS, as of lately
	poller   atomics.Pointer[Poller]
	tracer   atomics.Pointer[Tracer]
	closing  atomics.Bool
	done     chan struct{}

	heldClock atomic.Pointer[atomic.Int64]

	_         cacheLine
	idleCount atomics.Int32 // len(idleProcs)
	spinning  atomics.Int32
	_         cacheLine

	mu           sharedLock
	idleProcs    []*processor
	heldProcs    int
	acquisitions uint64
	machines     int
	machinesMade uint32
	idleMachines []*machine // most recently idle last
	watcher      watcher
	detached     detachedSet
	dozing       bool // the monitor must be poked when a processor is taken
	stopped      bool
	seeds        *rand.Rand

	_            cacheLine
	ticketBlocks atomics.Uint64
	timers       timers.Heap[expirer] // those that no processor set
	stacks       stackPool
	fair         fairQueue
	groups       groupSet
	stalls       atomics.Uint64
	poke         chan struct{}
	goroutines   sync.WaitGroup // of the machines, for Shutdown to wait on

	raiseThreadLimit sync.Once
}

// New starts a runtime. It has no machines until it has work.
func New(cfg Config) *Runtime {
	rt := newRuntime(cfg)
	rt.SetProcs(cfg.Procs)
	go newMonitor(rt).run()
	return rt
}

func newRuntime(cfg Config) *Runtime {
	fast, _ := engine.Choose()
	rt := &Runtime{
		cfg:   cfg,
		kind:  engine.Goroutine,
		done:  make(chan struct{}),
		poke:  make(chan struct{}, 1),
		seeds: rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64())),
	}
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
	rt.procs.Store(new([]*processor))
	rt.root = rt.newGroup(RootName, Limits{Weight: DefaultWeight})
	rt.root.listed.Store(true)
	return rt
}

// Root returns the group of tasks that were put in no other.
func (rt *Runtime) Root() *Group { return rt.root }

func (rt *Runtime) processors() []*processor { return *rt.procs.Load() }

// SetProcs changes the number of processors in use. A surplus one is given up
// at its task's next scheduling point, and others adopt its queues and timers.
func (rt *Runtime) SetProcs(n int) {
	if rt.cfg.OneProcessor {
		n = 1
	}
	rt.threads.Store(int32(runtime.GOMAXPROCS(0)))
	rt.mu.Lock()
	all := rt.processors()
	for len(all) < n {
		p := newProcessor(rt, len(all))
		if tr := rt.tracer.Load(); tr != nil {
			p.trace = tr.newBuffer(p.index)
		}
		all = append(all, p)
	}
	rt.procs.Store(&all)
	rt.want.Store(int32(n))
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
	rt.mu.Unlock()
	rt.rouse()
}

// ContextKey is the key under which the context of a gmp.Runtime holds its *Runtime.
// It is how gmp's own tests reach what the API does not offer.
type ContextKey struct{}

package gmp

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/gmp/gmp/internal/sched"
)

// GroupConfig configures a [Group]. For the limits, zero means none.
type GroupConfig struct {
	// Name labels the group in errors, profiles and metrics. Among a runtime's
	// open groups it must be unique; if it is empty, one is made up.
	Name string

	// Weight is the group's share of the runtime's processors, relative to the
	// other groups that have work: from 1 to 1,000,000. The default, and the root
	// group's, is 100.
	Weight int

	// MaxCPU caps the group's running time, in cores: 0.5 is half a second each
	// second. Like Weight, it takes effect at scheduling points.
	MaxCPU float64

	// MaxProcs limits the processors that the group holds at once, which needs no
	// cooperation from its tasks.
	MaxProcs int

	// MaxActive limits the jobs that have started and not returned. Children are
	// not jobs.
	MaxActive int

	// MaxQueued limits the jobs that are waiting for a place among the active ones
	// or, if there is no MaxActive, for a processor.
	MaxQueued int

	// PanicHandler, if set, takes the place of [Config.PanicHandler] for the
	// group's tasks. Like Name, it is fixed by NewGroup.
	PanicHandler func(*PanicError)

	// Preempt is for jobs that may compute without reaching a scheduling point, as
	// library code does.
	Preempt bool

	// MaxQueueDelay limits how long a job of Run or TryRun waits to start.
	MaxQueueDelay time.Duration
}

const maxWeight = 1_000_000

func (c GroupConfig) check() error {
	if c.Weight < 0 || c.Weight > maxWeight {
		return fmt.Errorf("gmp: GroupConfig.Weight is %d: want 1 to %d, or 0 for the default", c.Weight, maxWeight)
	}
	if !(c.MaxCPU >= 0) || math.IsInf(c.MaxCPU, 0) {
		return fmt.Errorf("gmp: GroupConfig.MaxCPU is %v: want a positive number of cores, or 0 for no limit", c.MaxCPU)
	}
	limit := func(name string, n int) error {
		if n < 0 {
			return fmt.Errorf("gmp: GroupConfig.%s is %d: want a positive number, or 0 for no limit", name, n)
		}
		return nil
	}
	return errors.Join(limit("MaxProcs", c.MaxProcs), limit("MaxActive", c.MaxActive), limit("MaxQueued", c.MaxQueued))
}

func (c GroupConfig) limited() bool {
	return c.MaxCPU != 0 || c.MaxProcs != 0 || c.MaxActive != 0 || c.MaxQueued != 0
}

func (c GroupConfig) limits() sched.Limits {
	return sched.Limits{Weight: cmp.Or(c.Weight, sched.DefaultWeight), MaxCPU: c.MaxCPU, MaxProcs: c.MaxProcs}
}

// A Group is a set of tasks with a share of the processors, limits and accounts.
// A job is a task that Go, Submit or Run accepts; the children that it starts
// are in the same group. Its methods may be called from any goroutine or task.
type Group struct {
	rt    *Runtime
	sched *sched.Group

	object sched.Object // guards the rest
	config GroupConfig
	jobs   admission
}

// NewGroup adds a group. It lasts until it is closed.
func (rt *Runtime) NewGroup(config GroupConfig) (*Group, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	rt.mu.Lock()
	defer rt.mu.Unlock()
	for made := config.Name == ""; config.Name == "" || rt.groups[config.Name] != nil; {
		if !made {
			return nil, fmt.Errorf("gmp: GroupConfig.Name is %q, which another group has", config.Name)
		}
		rt.unnamed++
		config.Name = fmt.Sprint("group-", rt.unnamed)
	}
	s, err := rt.sched.NewGroup(sched.Current(), config.Name, config.limits())
	if err != nil {
		return nil, errShutDown
	}
	if config.PanicHandler != nil {
		s.OnPanic = adaptHandler(config.PanicHandler)
	}
	g := &Group{rt: rt, sched: s, config: config}
	rt.groups[config.Name] = g
	return g, nil
}

// Root returns the group that the runtime's own Go and Run use. Only its weight
// can be changed, and it cannot be closed.
func (rt *Runtime) Root() *Group { return rt.root }

// Groups returns the open groups, the root among them, in order of name.
func (rt *Runtime) Groups() []*Group {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	return slices.SortedFunc(maps.Values(rt.groups), func(a, b *Group) int {
		return cmp.Compare(a.sched.Name, b.sched.Name)
	})
}

// Config returns the group's current configuration.
func (g *Group) Config() GroupConfig {
	g.object.Lock()
	defer g.object.Unlock()
	return g.config
}

// SetConfig replaces the group's weight and limits; its name and panic handler
// stay. Room under a raised limit is used at once. Lowering one drops no job that
// was accepted.
func (g *Group) SetConfig(config GroupConfig) error {
	if err := config.check(); err != nil {
		return err
	}
	name := g.sched.Name
	if config.Name = cmp.Or(config.Name, name); config.Name != name {
		return fmt.Errorf("gmp: GroupConfig.Name is %q: group %q cannot be renamed", config.Name, name)
	}
	if g == g.rt.root && config.limited() {
		return errors.New("gmp: the root group takes a Weight, but no limits")
	}
	handler := g.Config().PanicHandler
	if handler == nil && config.PanicHandler != nil {
		return fmt.Errorf("gmp: GroupConfig.PanicHandler is set, but group %q was made without one", name)
	}
	config.PanicHandler = handler
	t := sched.Enter(sched.OpSubmit, &g.object)
	g.object.Lock()
	if g.sched.Closed() {
		g.object.Unlock()
		return g.refusal(ErrClosed)
	}
	g.config = config
	g.sched.SetLimits(config.limits())
	g.advanceAndUnlock(t)
	return nil
}

// Close makes the group refuse new jobs with [ErrClosed], including those that
// Submit and Run are waiting to find room for. Jobs that it has accepted still
// run, and may start children, and so do the functions of its tasks' timers.
// Close does not wait for them.
func (g *Group) Close() error {
	if g == g.rt.root {
		return errors.New("gmp: the root group cannot be closed; use Shutdown")
	}
	t := sched.Enter(sched.OpClose, &g.object)
	g.object.Lock()
	g.sched.Close()
	g.advanceAndUnlock(t)
	g.rt.mu.Lock()
	defer g.rt.mu.Unlock()
	if g.rt.groups[g.sched.Name] == g {
		delete(g.rt.groups, g.sched.Name)
	}
	return nil
}

func (g *Group) refusal(why error) error { return fmt.Errorf("%w: group %q", why, g.sched.Name) }

// GroupStats is a group's accounts. The root group does not count jobs.
type GroupStats struct {
	// Tasks now, by state. A blocked one is in a call that was handed off.
	Running, Queued, Parked, Blocked int
	// Jobs now: those counted by MaxActive, and by MaxQueued.
	ActiveJobs, QueuedJobs int

	// Since NewGroup:
	Spawned, Completed uint64 // tasks
	Refused            uint64 // jobs, with ErrFull
	RunningTime        time.Duration
	ThrottledTime      time.Duration // paused by MaxCPU
	RunDelay           Histogram     // each task's waits for a processor; sampled when tasks are brief
	JobDelay           Histogram     // each job's wait from being accepted to starting
}

// Stats returns the group's current state and its totals.
func (g *Group) Stats() GroupStats {
	s := g.sched.Stats()
	g.object.Lock()
	defer g.object.Unlock()
	queued := g.queuedJobs()
	return GroupStats{
		Running:       s.Running,
		Queued:        s.Queued,
		Parked:        s.Parked(s.Blocked),
		Blocked:       s.Blocked,
		ActiveJobs:    g.jobs.placed + g.jobs.queued - queued,
		QueuedJobs:    queued,
		Spawned:       s.Spawned,
		Completed:     s.Completed,
		Refused:       g.jobs.refused,
		RunningTime:   time.Duration(s.Ran),
		ThrottledTime: time.Duration(s.Throttled),
		RunDelay:      Histogram{s.Delays},
		JobDelay:      Histogram{g.jobs.delays},
	}
}

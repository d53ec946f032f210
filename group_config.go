package gmp

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/gmp/gmp/internal/sched"
)

// GroupConfig configures a [Group]. For the limits, zero means none, and each
// covers the group together with its descendants.
type GroupConfig struct {
	// Name labels the group in errors, profiles and metrics. Among open groups with
	// the same parent it must be unique; if it is empty, one is made up.
	Name string

	// Weight is the group's share of what its parent gets, or of the runtime's
	// processors, relative to the other groups there that have work: from 1 to
	// 1,000,000. The default is 100, as is the weight of the parent's own tasks.
	Weight int

	// MaxCPU caps the group's CPU time, in cores: 0.5 is half a second each second.
	// A running task is stopped only at a scheduling point. What it uses beyond the
	// cap is paid back before the group starts another.
	MaxCPU float64

	// MaxProcs limits the processors that the group holds at once, which needs no
	// cooperation from its tasks. They may still compute after an ordinary wait,
	// without one: what they use beyond this many cores is paid back, as for MaxCPU.
	MaxProcs int

	// MaxActive limits the jobs that have started and not returned. Children are
	// not jobs.
	MaxActive int

	// MaxQueued limits the jobs that are waiting for a place among the active ones
	// or, if there is no MaxActive, for a processor.
	MaxQueued int

	// PanicHandler, if set, takes the place of the parent's, or of
	// [Config.PanicHandler], for the group's tasks. Like Name, it is fixed by NewGroup.
	PanicHandler func(*PanicError)

	// Preempt is for jobs that may compute without reaching a scheduling point, as
	// library code does. A task that overruns its slice while other work waits loses
	// its processor, and runs on under Go's own preemption. It is still billed, and
	// counts against MaxProcs. While such tasks fill the cores, a group that is over
	// its share starts nothing. It applies to descendants too.
	Preempt bool

	// MaxQueueDelay sheds load by waiting time. The queue counts as full while a new
	// job is unlikely to start within this time, and a job of Run or TryRun that has
	// not is dropped, with [ErrFull]. Each descendant's queue is judged by itself.
	MaxQueueDelay time.Duration

	// PerKey configures the groups that [Group.Keyed] makes. Its Name is not used.
	PerKey *GroupConfig
}

// maxKeyDepth bounds a chain of PerKey, which could be a cycle.
const maxKeyDepth = 16

func (c GroupConfig) check() error {
	field := "GroupConfig"
	for range maxKeyDepth {
		if err := c.checkFields(field); err != nil || c.PerKey == nil {
			return err
		}
		c, field = *c.PerKey, field+".PerKey"
	}
	return fmt.Errorf("gmp: GroupConfig.PerKey is nested more than %d deep", maxKeyDepth-1)
}

func (c GroupConfig) checkFields(field string) error {
	if c.Weight < 0 || c.Weight > sched.MaxWeight {
		return fmt.Errorf("gmp: %s.Weight is %d: want 1 to %d, or 0 for the default", field, c.Weight, sched.MaxWeight)
	}
	if !(c.MaxCPU >= 0) || math.IsInf(c.MaxCPU, 0) {
		return fmt.Errorf("gmp: %s.MaxCPU is %v: want a positive number of cores, or 0 for no limit", field, c.MaxCPU)
	}
	if c.MaxQueueDelay < 0 {
		return fmt.Errorf("gmp: %s.MaxQueueDelay is %v: want a positive time, or 0 for no limit", field, c.MaxQueueDelay)
	}
	limit := func(name string, n int) error {
		if n < 0 {
			return fmt.Errorf("gmp: %s.%s is %d: want a positive number, or 0 for no limit", field, name, n)
		}
		return nil
	}
	return errors.Join(limit("MaxProcs", c.MaxProcs), limit("MaxActive", c.MaxActive), limit("MaxQueued", c.MaxQueued))
}

// clone shares nothing with c.
func (c GroupConfig) clone() GroupConfig {
	if c.PerKey != nil {
		c.PerKey = new(c.PerKey.clone())
	}
	return c
}

func (c GroupConfig) limited() bool {
	return c.MaxCPU != 0 || c.MaxProcs != 0 || c.MaxActive != 0 || c.MaxQueued != 0 ||
		c.Preempt || c.MaxQueueDelay != 0 || c.PerKey != nil
}

func (c GroupConfig) weight() int { return cmp.Or(c.Weight, sched.DefaultWeight) }

func (c GroupConfig) limits() sched.Limits {
	return sched.Limits{Weight: c.weight(), MaxCPU: c.MaxCPU, MaxProcs: c.MaxProcs, Preempt: c.Preempt}
}

// Config returns the group's current configuration.
func (g *Group) Config() GroupConfig {
	g.sched.Interleave(sched.Current(), sched.OpInspect)
	g.object.Lock()
	defer g.object.Unlock()
	return g.latest().config.clone()
}

// SetConfig replaces the group's weight and limits; its name and panic handler
// stay. Room under a raised limit is used at once. Lowering one drops no job that
// was accepted.
//
// A group that Keyed made is kept from then on, until it is closed, and no longer
// follows its parent's PerKey.
func (g *Group) SetConfig(config GroupConfig) error {
	if err := config.check(); err != nil {
		return err
	}
	if config.Name != "" && config.Name != g.name {
		return fmt.Errorf("gmp: GroupConfig.Name is %q: group %q cannot be renamed", config.Name, g.name)
	}
	if g.isRoot() && config.limited() {
		return errors.New("gmp: the root group takes a Weight, but no limits")
	}
	t := g.sched.Enter(sched.OpConfigure)
	g.object.Lock()
	var err error
	var changed []*Group
	switch g = g.revived(t); {
	case g.closed || g.key.dropped:
		err = g.refusal(ErrClosed)
	case g.config.PanicHandler == nil && config.PanicHandler != nil:
		err = fmt.Errorf("gmp: GroupConfig.PanicHandler is set, but group %q was made without one", g.name)
	default:
		g.key.kept = true
		changed = g.reconfigure(config.clone(), nil)
	}
	g.advanceAndUnlock(t, changed...)
	return err
}

// reconfigure adds to changed the groups whose limits it sets. It needs the lock.
func (g *Group) reconfigure(config GroupConfig, changed []*Group) []*Group {
	config.Name, config.PanicHandler = g.name, g.config.PanicHandler
	g.config = config
	g.sched.SetLimits(config.limits())
	g.contend()
	for _, member := range g.keyed.members {
		if !member.key.kept {
			changed = member.reconfigure(g.perKey(), changed)
		}
	}
	return append(changed, g)
}

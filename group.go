package gmp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/gmp/gmp/internal/sched"
)

// A Group is a set of tasks with a share of the processors, limits and accounts.
// A job is a task that Go, Submit or Run accepts; the children that it starts
// are in the same group. Its methods may be called from any goroutine or task.
type Group struct {
	rt      *Runtime
	sched   *sched.Group
	parent  *Group // nil for the root group, and for those directly under it
	name    string
	isKeyed bool

	object  *sched.Object // shared by a group with no parent and its descendants; guards the rest
	config  GroupConfig
	closed  bool
	jobs    admission
	named   map[string]*Group // the open ones that NewGroup has added to it
	unnamed int
	keyed   keyedSet
	key     membership
}

func newRoot(rt *Runtime) *Group {
	root := &Group{rt: rt, sched: rt.sched.Root(), name: sched.RootName, object: new(sched.Object)}
	root.config.Name, root.sched.Owner = root.name, root
	return root
}

func (g *Group) isRoot() bool { return g == g.rt.root }

// lineage yields g and its ancestors.
func (g *Group) lineage(yield func(*Group) bool) {
	for ; g != nil && yield(g); g = g.parent {
	}
}

// NewGroup adds a group. It lasts until it is closed.
func (rt *Runtime) NewGroup(config GroupConfig) (*Group, error) { return rt.root.NewGroup(config) }

// NewGroup adds a group within g. Its weight divides g's share, and g's limits
// and statistics cover it. It lasts until it or g is closed. On the root group,
// NewGroup is [Runtime.NewGroup].
func (g *Group) NewGroup(config GroupConfig) (*Group, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	t := sched.Current()
	g.object.Lock()
	defer g.object.Unlock()
	if g = g.revived(t); g.closed || g.key.dropped {
		return nil, g.refusal(ErrClosed)
	}
	taken := func(name string) bool { return g.named[name] != nil || g.isRoot() && name == g.name }
	for made := config.Name == ""; config.Name == "" || taken(config.Name); {
		if !made {
			return nil, fmt.Errorf("gmp: GroupConfig.Name is %q, which another group has", config.Name)
		}
		g.unnamed++
		config.Name = fmt.Sprint("group-", g.unnamed)
	}
	child := g.newChild(t, config.clone())
	if child == nil {
		return nil, errShutDown
	}
	if g.named == nil {
		g.named = map[string]*Group{}
	}
	g.named[child.name] = child
	return child, nil
}

// newChild needs the lock. It returns nil if the runtime refuses t.
func (g *Group) newChild(t *sched.Task, config GroupConfig) *Group {
	child := &Group{rt: g.rt, parent: g, name: config.Name, object: g.object, config: config}
	path := g.sched.Name + "/" + config.Name
	if g.isRoot() {
		child.parent, child.object, path = nil, new(sched.Object), config.Name
	}
	var err error
	if child.sched, err = g.sched.NewGroup(t, path, config.limits()); err != nil {
		return nil
	}
	if child.sched.Owner = child; config.PanicHandler != nil {
		child.sched.OnPanic = adaptHandler(config.PanicHandler)
	}
	return child
}

// Root returns the group that the runtime's own Go and Run use. Only its weight
// can be changed, and it cannot be closed. It is not the parent of the others.
func (rt *Runtime) Root() *Group { return rt.root }

// Groups returns the open groups, the root among them, in order of name, with each
// followed by its descendants. It leaves out those that [Group.Keyed] has made,
// and theirs.
func (rt *Runtime) Groups() []*Group {
	top := append(rt.root.namedGroups(), rt.root)
	return appendTrees(nil, top)
}

func (g *Group) namedGroups() []*Group {
	g.object.Lock()
	defer g.object.Unlock()
	return slices.Collect(maps.Values(g.named))
}

func appendTrees(all, siblings []*Group) []*Group {
	slices.SortFunc(siblings, func(a, b *Group) int { return cmp.Compare(a.name, b.name) })
	for _, g := range siblings {
		if all = append(all, g); !g.isRoot() {
			all = appendTrees(all, g.namedGroups())
		}
	}
	return all
}

// CurrentGroup returns the group of the calling task, or nil in an ordinary goroutine.
func CurrentGroup() *Group { return groupOf(sched.Current()) }

// Name returns the group's own name, or its key. Errors, profiles, dumps and
// traces put its ancestors' first: "free/alice".
func (g *Group) Name() string { return g.name }

// Parent returns the group that g is within, or nil if there is none.
func (g *Group) Parent() *Group { return g.parent }

// Close makes the group and its descendants refuse new jobs with [ErrClosed],
// including those that Submit and Run are waiting to find room for. Jobs that they
// have accepted still run, and may start children, and so do the functions of their
// tasks' timers. Close does not wait for them; [Group.Wait] does.
func (g *Group) Close() error {
	if g.isRoot() {
		return errors.New("gmp: the root group cannot be closed; use Shutdown")
	}
	t := sched.Enter(sched.OpClose, g.object)
	g.object.Lock()
	if present := g.latest(); present != g {
		g.key.closedAs, g = present, present
	} else if g.key.dropped {
		g.key.closedAs = g
	}
	closed := g.close(nil)
	if g.parent != nil {
		g.parent.forget(g)
		for a := range g.parent.lineage {
			a.recallApplicants()
		}
	}
	g.advanceAndUnlock(t, closed...)
	if root := g.rt.root; g.parent == nil {
		root.object.Lock()
		defer root.object.Unlock()
		root.forget(g)
	}
	return nil
}

// close adds to closed g and its descendants. It needs the lock.
func (g *Group) close(closed []*Group) []*Group {
	g.closed = true
	g.recallApplicants()
	for _, child := range g.children() {
		closed = child.close(closed)
	}
	g.named = nil
	return append(closed, g)
}

// children needs the lock.
func (g *Group) children() []*Group {
	return slices.AppendSeq(slices.Clip(g.keyed.members), maps.Values(g.named))
}

// forget needs g's lock.
func (g *Group) forget(child *Group) {
	if g.named[child.name] == child {
		delete(g.named, child.name)
	} else if g.keyed.byKey[child.name] == child {
		g.keyed.remove(child)
	}
}

// Wait returns when the jobs that the group and its descendants have accepted have
// all ended, and so have those jobs' children. It waits for a moment when there are
// none, so Close a group that is still being given work. If ctx is done first, it
// returns ctx.Err. From one of the tasks that it would wait for, it returns an error.
func (g *Group) Wait(ctx context.Context) error {
	t := sched.Enter(sched.OpCheckpoint, g.object)
	if g.holds(t) {
		return fmt.Errorf("gmp: Wait for group %q from one of its own tasks", g.sched.Name)
	}
	g.object.Lock()
	g = g.latest()
	drained := g.jobs.whenDrained()
	if g.object.Unlock(); drained != nil {
		if _, _, err := drained.RecvContext(ctx); err != nil {
			return err
		}
	}
	idle := NewChan[struct{}](0)
	defer g.sched.WhenIdle(idle.Close)()
	if _, _, ended := idle.TryRecv(); ended {
		return nil
	}
	_, _, err := idle.RecvContext(ctx)
	return err
}

func (g *Group) refusal(why error) error { return fmt.Errorf("%w: group %q", why, g.sched.Name) }

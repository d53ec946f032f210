package gmp

import (
	"container/heap"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/wait"
)

// A place under MaxActive that comes free goes to the group's children by weight, or one
// tenant's backlog would be ahead of every other's job. Each has a pass, which a place
// advances by the inverse of its weight, and the least goes next.
type places struct {
	contenders     contenders // the children that could use a place
	ownPass, floor float64    // for the group's own jobs; and the pass of the last to be given one

	pass    float64 // among its siblings
	ranking int     // 1 + its index among its parent's contenders, or 0

	// Queued jobs that another job in the tree waits for use its place in the groups that the two
	// share, or they could wait for each other. These are the ones that need a place here.
	borrowers wait.Queue[jobState]
}

func (g *Group) top() *Group {
	for g.parent != nil {
		g = g.parent
	}
	return g
}

func (g *Group) hasPlace() bool { return g.config.MaxActive == 0 || g.jobs.placed < g.config.MaxActive }

// whereNoPlace returns the group, j's or an ancestor, in which j needs a place that there is not, or nil.
func whereNoPlace(j *job) *Group {
	for a := range j.Value.group.lineage {
		if j.Value.borrows && a != j.Value.group && a.encloses(j.Value.inside) {
			break
		}
		if !a.hasPlace() {
			return a
		}
	}
	return nil
}

// holdsUp reports whether a job of inner, which may be nil, could have a place that g's jobs need.
func (g *Group) holdsUp(inner *Group) bool {
	for a := range g.lineage {
		if a.config.MaxActive > 0 && a.encloses(inner) {
			return true
		}
	}
	return false
}

// queueFor returns where j, which has no place in full, should wait.
func queueFor(j *job, full *Group) *wait.Queue[jobState] {
	g := j.Value.group
	if j.Value.borrows && g.holdsUp(j.Value.inside) {
		return &full.jobs.borrowers
	}
	return &g.jobs.queue
}

// lendPlace lets j, which may not have been submitted yet, borrow.
func (g *Group) lendPlace(j *job) {
	g.object.Lock()
	j.Value.borrows = true
	home := j.Value.group
	if home == nil || j.Value.list != &home.jobs.queue || !home.holdsUp(j.Value.inside) {
		g.object.Unlock()
		return
	}
	moveJob(j, &home.jobs.borrowers)
	home.contend()
	g.advanceAndUnlock(sched.Current(), home)
}

// nextBorrower returns a job that the caller must place, now that g or an ancestor may have a place, or nil.
func (g *Group) nextBorrower() *job {
	for a := range g.lineage {
		for j := a.jobs.borrowers.First(); j != nil && a.hasPlace(); j = a.jobs.borrowers.First() {
			full := whereNoPlace(j)
			if full == nil {
				return j
			}
			moveJob(j, &full.jobs.borrowers)
		}
	}
	return nil
}

func (g *Group) contends() bool {
	return g.hasPlace() && (g.jobs.queue.First() != nil || len(g.jobs.contenders) > 0)
}

// contend follows any change in whether g, and so an ancestor, could use a place.
func (g *Group) contend() {
	for ; g.parent != nil; g = g.parent {
		own, among := &g.jobs.places, &g.parent.jobs.places
		switch contends := g.contends(); {
		case contends && own.ranking == 0:
			own.pass = max(own.pass, among.floor)
			heap.Push(&among.contenders, g)
		case !contends && own.ranking != 0:
			heap.Remove(&among.contenders, own.ranking-1)
		}
	}
}

// nextToPlace returns a job of g's tree that the caller must place, or nil.
func (g *Group) nextToPlace() *job {
	g = g.top()
	if !g.contends() {
		return nil
	}
	for {
		p, own := &g.jobs.places, g.jobs.queue.First()
		if own != nil && (len(p.contenders) == 0 || p.ownPass <= p.contenders[0].jobs.pass) {
			p.floor = max(p.floor, p.ownPass)
			p.ownPass = p.floor + 1.0/sched.DefaultWeight
			return own
		}
		g = p.contenders[0]
		p.floor = g.jobs.pass
		g.jobs.pass += 1 / float64(g.config.weight())
		heap.Fix(&p.contenders, 0)
	}
}

// contenders is a heap by pass.
type contenders []*Group

func (c contenders) Len() int           { return len(c) }
func (c contenders) Less(i, j int) bool { return c[i].jobs.pass < c[j].jobs.pass }

func (c contenders) Swap(i, j int) {
	c[i], c[j] = c[j], c[i]
	c[i].jobs.ranking, c[j].jobs.ranking = i+1, j+1
}

func (c *contenders) Push(x any) {
	g := x.(*Group)
	*c = append(*c, g)
	g.jobs.ranking = len(*c)
}

func (c *contenders) Pop() any {
	last := len(*c) - 1
	g := (*c)[last]
	(*c)[last], *c = nil, (*c)[:last]
	g.jobs.ranking = 0
	return g
}

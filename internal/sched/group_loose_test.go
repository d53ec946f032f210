//go:build !modelcheck

package sched

import "testing"

var preempting = Limits{Weight: 1, Preempt: true}

// overrunning returns a machine whose task, of g, has not read the clock for the given time.
func (f *fixture) overrunning(g *Group, d int64) *machine {
	m := &machine{rt: f.Runtime}
	m.acquire(f.takeIdleProc(nil), nil)
	f.fair.admit(g)
	m.p.beginTurn(g, f.now())
	f.running(m, 99)
	f.pass(d)
	return m
}

func TestArrivalTakesTheProcessorOfATaskThatOverrunsWithPreempt(t *testing.T) {
	for name, c := range map[string]struct {
		limits Limits
		ran    int64
		taken  bool
	}{
		"overran":          {preempting, timeSlice, true},
		"within its slice": {preempting, timeSlice - 1, false},
		"no Preempt":       {Limits{Weight: 1}, timeSlice, false},
	} {
		f := newFixture(t, 1)
		f.root.newChild("", preempting)
		m := f.overrunning(f.root.newChild("", c.limits).newChild("", Limits{Weight: 1}), c.ran)
		f.root.Start(nil, doNothing, false)
		expect(t, name+": handed off", m.p.owner != m, c.taken)
		expect(t, name+": a machine is woken", f.woken() == 1, c.taken)
	}
}

func TestLooseTaskCountsAgainstMaxProcs(t *testing.T) {
	f := newFixture(t, 2)
	g := f.backloggedGroup(Limits{Weight: 1, MaxProcs: 1, Preempt: true})
	m := f.overrunning(g, timeSlice)
	f.retakeOverrun(f.now())
	expect(t, "there is work while it computes", f.hasWork(), false)
	f.detached.remove(m)
	expect(t, "there is work once it has ended", f.hasWork(), true)
}

func TestCrowdedCoresGoOnlyToWhoeverHasHadLess(t *testing.T) {
	f := newFixture(t, 1)
	loose := f.root.newChild("", preempting)
	f.overrunning(loose, timeSlice)
	f.retakeOverrun(f.now())
	other := f.backloggedGroup(Limits{Weight: 1})
	f.fair.bill(other, 2*timeSlice, f.now(), withoutProcessor)
	expect(t, "there is work while the other has had more", f.hasWork(), false)
	f.fair.bill(loose, timeSlice+1, f.now(), withoutProcessor)
	expect(t, "there is work once it has had less", f.hasWork(), true)
}

func TestTasksThatMayOverrunStartSomeTimeApart(t *testing.T) {
	f := newFixture(t, 1)
	g := f.backloggedGroup(preempting)
	f.overrunning(g, timeSlice)
	f.retakeOverrun(f.now())
	f.pass(looseSpacing - 1)
	expect(t, "the next may start early", f.hasWork(), false)
	f.pass(1)
	expect(t, "the next may start on time", f.hasWork(), true)
}

func TestGroupsThatAreHeldBackHideNoOther(t *testing.T) {
	f := newFixture(t, 1)
	f.overrunning(f.root.newChild("", preempting), timeSlice)
	f.retakeOverrun(f.now())
	f.fair.top.floor = float64(maxCredit)
	for range 20 {
		f.backloggedGroup(preempting)
		queueGlobally(f.root.newChild("", preempting).newChild("", preempting), 1)
		f.groups.all[len(f.groups.all)-1].list()
	}
	other := f.backloggedGroup(Limits{Weight: DefaultWeight})
	f.fair.bill(f.groups.all[1], timeSlice, f.now(), withoutProcessor)
	f.takeIdleProc(nil)
	expect(t, "the other is picked", f.pickGroup(nil), other)
}

func TestLooseTaskShutsNobodyOut(t *testing.T) {
	f := newFixture(t, 1)
	loose := f.root.newChild("", Limits{Weight: MaxWeight, Preempt: true})
	f.overrunning(loose, timeSlice)
	f.retakeOverrun(f.now())
	light := f.backloggedGroup(Limits{Weight: 1})
	f.fair.bill(light, 10*maxShutOut, f.now(), withoutProcessor)
	f.fair.top.floor, light.share.since = light.share.vtime/2, f.fair.top.aging.clock
	for range maxShutOut / monitorTick {
		f.fair.bill(loose, monitorTick, f.pass(monitorTick), withoutProcessor)
	}
	expect(t, "there is work", f.hasWork(), true)
}

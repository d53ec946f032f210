package view

import (
	"cmp"

	"github.com/gmp/gmp/internal/observe/trace"
)

// apply tells what e means, and then makes it so.
func (r *replay) apply(e trace.Event) {
	r.tally.events++
	r.tally.counts[e.Kind]++
	p := r.proc(int(e.Proc))
	if p != nil && e.Kind != trace.Demote && e.Kind != trace.Spill && e.Kind != trace.Move { // which the monitor may cause
		r.endStall(p, choose(e.Kind == trace.Lost, hidden, over))
	}
	switch e.Kind {
	case trace.Spawn, trace.Ready, trace.Timer, trace.Network, trace.Yield, trace.Preempt, trace.Return, trace.Move:
		r.enqueue(e, p)
	case trace.Spill:
		r.tell(step{phrase: spills, proc: p, n: count(e.Arg)})
	case trace.Fetch:
		r.tell(step{phrase: fetches, proc: p, n: count(e.Arg)})
	case trace.Demote:
		r.tell(step{phrase: demotes, proc: p, n: count(e.Arg)})
	case trace.Steal:
		r.steal(e, p)
	case trace.Run:
		r.run(e, p)
	case trace.Park:
		r.park(e, p)
	case trace.End:
		r.end(e, p)
	case trace.Handoff:
		r.handOff(e, p)
	case trace.Acquire, trace.Spin, trace.Sleep, trace.Retire:
		r.machineEvent(e, p)
	case trace.Throttle:
		r.tell(step{phrase: throttles, proc: p, note: r.group(uint64(e.Aux)), duration: count(e.Arg)})
	case trace.Stall:
		r.beginStall(e, p)
	case trace.Rename:
		r.rename(e, p)
	case trace.Share, trace.Cap, trace.Use:
		r.tree.apply(e)
	case trace.Resize:
		r.tell(step{phrase: resizes, n: count(e.Arg)})
		r.resize(int(min(e.Arg, trace.MaxProcs)))
	case trace.Lost:
		r.lose(e, p)
	}
	if p != nil {
		p.lastSeen, p.overdue = r.now, choose(e.Kind == trace.Due, count(e.Arg), 0)
	}
}

// count keeps a number within what JavaScript holds exactly.
func count(n uint64) int64 { return int64(min(n, 1<<53)) }

func choose[T any](cond bool, yes, no T) T {
	if cond {
		return yes
	}
	return no
}

var places = [...]state{trace.Queue: queued, trace.Fresh: fresh, trace.Next: next, trace.Global: global, trace.Front: front}

func (r *replay) enqueue(e trace.Event, p *processor) {
	s := step{proc: p}
	if e.Arg != 0 && (e.Kind == trace.Spawn || e.Kind == trace.Ready) {
		s.by = r.task(e.Arg)
	}
	t, place := r.task(e.Task), global
	if p != nil && int(e.Detail) < len(places) {
		place = places[e.Detail]
	}
	s.task = t
	r.enrol(t, uint64(e.Aux))
	if p != nil && p.overdue > 0 && (e.Kind == trace.Timer || e.Kind == trace.Spawn) && !t.state.runnable() {
		r.enqueueLate(s, place, e.Kind == trace.Spawn)
		return
	}
	if e.Kind != trace.Move {
		s.phrase = enqueuePhrase(e.Kind, s.by != nil, place)
		r.tell(s)
	}
	if e.Kind == trace.Spawn {
		t.home = p
	}
	r.move(t, place, p)
}

// enqueueLate is for a task whose wait to run began at its deadline, which no processor was free to see.
func (r *replay) enqueueLate(s step, place state, isNew bool) {
	t, p := s.task, s.proc
	due := max(r.now-p.overdue, t.since) // a deadline may have passed before the task parked
	if t.state == running {
		due = r.now
	}
	s.phrase, s.duration = choose(isNew, timerStartsLate, timerFiresLate), r.now-due
	r.tell(s)
	if t.state == parked {
		r.tally.parkEnded(t.why, t.since, due)
		t.state = absent
	}
	r.move(t, place, p)
	keeper := cmp.Or(t.home, p) // its timer was where it last ran
	t.since, t.vigil = due, vigil{keeper.longestHold(due, r.now), keeper, due}
	if isNew {
		t.home = p
	}
}

// rename leaves what the task has done so far to its old name.
func (r *replay) rename(e trace.Event, p *processor) {
	t := r.task(e.Task)
	to := alias{name: r.name(e.Task, e.Arg)}
	to.ordinal = r.namesakes.add(to.name)
	r.tell(step{phrase: renames, proc: p, task: t, note: to.String()})
	if t.state == running {
		r.cutSpan(t.proc, r.now)
		r.observer.procChanged(t.proc)
	}
	r.observer.renaming(t, to)
	t.alias, t.laterName = to, e.Arg
}

func enqueuePhrase(kind trace.Kind, byTask bool, place state) phrase {
	switch {
	case kind == trace.Spawn && place == global:
		return choose(byTask, spawnsGlobal, submitted)
	case kind == trace.Spawn && !byTask:
		return submittedLocal
	case kind == trace.Spawn:
		return choose(place == fresh, spawnsFresh, spawns)
	case kind == trace.Ready && !byTask:
		return choose(place == global, wokenOutside, woken)
	case kind == trace.Ready:
		return choose(place == next, wakesNext, choose(place == global, wakesGlobal, wakes))
	case kind == trace.Timer:
		return timerFires
	case kind == trace.Network:
		return socketReady
	case kind == trace.Yield:
		return yields
	case kind == trace.Preempt:
		return choose(place == global, preemptedGlobal, preempted)
	}
	return returnsToGlobal
}

func (r *replay) steal(e trace.Event, p *processor) {
	s := step{phrase: steals, proc: p, victim: r.proc(int(e.Aux)), n: count(e.Arg), of: count(e.Task)}
	switch e.Detail {
	case trace.FromNext:
		s.phrase = stealsNext
	case trace.Adoption:
		s.phrase = adopts
	case trace.OutOfTurn:
		s.phrase = takesOutOfTurn
	}
	r.tally.stolen += s.n
	r.tell(s)
}

func (r *replay) run(e trace.Event, p *processor) {
	if p == nil {
		return
	}
	t, m := r.task(e.Task), r.machine(e.Aux)
	r.enrol(t, e.Arg)
	s := step{phrase: runs, proc: p, task: t, machine: m}
	switch t.state {
	case next:
		s.phrase = runsNext
	case fresh:
		s.phrase = runsFresh
	case queued, front:
		s.phrase = runsQueued
	}
	r.tell(s)
	if t.state.runnable() {
		r.leaveQueue(t, p)
		r.tally.waited(t, p, r.now)
	}
	if t.home != nil && t.home != p {
		r.tally.migrations++
	}
	r.employ(m, held, p)
	r.move(t, running, p)
	r.occupy(p, running, t)
	t.home = p
}

func (r *replay) park(e trace.Event, p *processor) {
	t, site := r.task(e.Task), parkSite{e.Detail, e.Aux}
	s := step{phrase: parks, proc: p, task: t, note: r.reason(site)}
	if t.state.runnable() {
		s.phrase = parksWoken
		r.tell(s)
		return
	}
	r.tell(s)
	if t.state == parked { // we missed its waking
		r.move(t, absent, nil)
	}
	t.site, t.why = site, s.note
	r.move(t, parked, nil)
}

func (r *replay) end(e trace.Event, p *processor) {
	t := r.task(e.Task)
	r.tell(step{phrase: choose(e.Detail == 1, reclaimed, ends), proc: p, task: t})
	r.move(t, absent, nil)
	delete(r.tasks, e.Task)
}

func (r *replay) handOff(e trace.Event, p *processor) {
	t, m := r.task(e.Task), r.machine(e.Aux)
	s := step{phrase: handoffNoticed, proc: p, task: t, machine: m}
	switch e.Detail {
	case trace.Announced:
		s.phrase = handoffAnnounced
	case trace.Pinned:
		s.phrase = handoffPinned
	case trace.Overran:
		s.phrase = handoffOverran
	}
	r.tell(s)
	if t.state == running || t.state == absent {
		t.machine = m
		r.move(t, blocked, nil)
	}
	r.release(p, m)
	m.task = t
	r.employ(m, blocked, nil)
}

// release makes p idle, even if m was not known to hold it.
func (r *replay) release(p *processor, m *machine) {
	if p != nil && p.machine != m {
		r.employ(m, held, p)
	}
}

func (r *replay) machineEvent(e trace.Event, p *processor) {
	m := r.machine(e.Aux)
	s := step{proc: p, machine: m}
	switch {
	case e.Kind == trace.Sleep:
		s.phrase = choose(p == nil, sleepsEmptyHanded, sleeps)
		r.tell(s)
		r.release(p, m)
		r.employ(m, asleep, nil)
	case e.Kind == trace.Retire:
		s.phrase = retires
		r.tell(s)
		r.employ(m, absent, nil)
		delete(r.machines, e.Aux)
	case p != nil:
		now := held
		if s.phrase = acquires; e.Kind == trace.Spin {
			s.phrase, now = spins, spinning
		} else if e.Detail == 1 {
			s.task = r.task(e.Task)
			s.phrase = choose(s.task.state.runnable(), borrows, returnsToIdle)
		}
		r.tell(s)
		r.employ(m, now, p)
		r.occupy(p, now, nil)
	}
}

// lose forgets every queue, since the missing events may have emptied any of
// them. The tasks come back as later events mention them.
func (r *replay) lose(e trace.Event, p *processor) {
	s := step{phrase: dropsOutside, proc: p, n: count(e.Arg)}
	r.tally.dropped += s.n
	r.shelf.doubtUntil = r.arrivals
	if p != nil {
		gap := max(p.lastSeen, p.since)
		s.phrase, s.duration = drops, r.now-gap
		r.endSpan(p, gap)
		p.state = lost
	}
	r.tell(s)
	for len(r.runnable) > 0 {
		t := r.runnable[len(r.runnable)-1]
		t.home = nil
		r.move(t, absent, nil)
	}
	if p != nil {
		r.occupy(p, held, nil)
	}
}

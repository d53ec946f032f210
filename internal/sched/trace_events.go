package sched

import "github.com/gmp/gmp/internal/observe/trace"

// The hooks that record events. Each inlines to a test of p.trace, and needs p.mu
// unless it says otherwise.

// A cause is why a task is being queued.
type cause struct {
	kind trace.Kind // zero if it has been recorded already
	by   Ticket
}

// causedBy names t, which may be nil or a guest, if it is one of rt's tasks.
func causedBy(kind trace.Kind, t *Task, rt *Runtime) cause {
	if t == nil || t.m == nil || t.m.rt != rt && t.m.rt != rt.host() {
		return cause{kind: kind}
	}
	return cause{kind, t.ticket}
}

func (c cause) event(e entry, g *Group, place trace.Place) trace.Event {
	return trace.Event{Kind: c.kind, Task: e.ticket.ID(), Arg: c.by.ID(), Aux: g.id, Detail: place}
}

// traceQueued comes before the push, since at once another processor may fetch it.
func (l *lane) traceQueued(c cause, t Ticket, place trace.Place) {
	if l.p.trace != nil {
		l.recordQueued(c, t, place)
	}
}

func (l *lane) recordQueued(c cause, t Ticket, place trace.Place) {
	l.p.trace.Add(c.event(entry{ticket: t}, l.group, l.actual(place)))
}

func (l *lane) actual(place trace.Place) trace.Place {
	if l.capacity == 0 {
		return trace.Global
	}
	if place == trace.Fresh && l.children != &l.fresh {
		return trace.Queue
	}
	return place
}

// traceMove follows the event that says why.
func (l *lane) traceMove(e entry, place trace.Place) entry {
	if l.p.trace != nil {
		l.p.trace.Follow(cause{kind: trace.Move}.event(e, l.group, place))
	}
	return e
}

func (p *processor) traceBatch(kind trace.Kind, tasks int) {
	if p.trace != nil && tasks > 0 {
		p.trace.Add(trace.Event{Kind: kind, Arg: uint64(tasks)})
	}
}

func (m *machine) traceSteal(victim *lane, how trace.Theft) {
	e := trace.Event{Kind: trace.Steal, Arg: uint64(len(m.stolen)), Aux: uint32(victim.p.index), Detail: how}
	if how != trace.FromNext {
		e.Task = uint64(m.victimLen)
	}
	m.p.trace.Add(e)
	for _, stolen := range m.stolen {
		m.p.lane.traceMove(stolen, trace.Queue)
	}
}

// traceRun shares the time of the Park or End before it, or of a Tick.
func (p *processor) traceRun(t *Task) {
	p.trace.Follow(trace.Event{Kind: trace.Run, Task: t.ticket.ID(), Arg: uint64(p.lane.group.id), Aux: p.owner.id})
	if tr := p.rt.tracer.Load(); t.name != nil && t.name.tracer != tr {
		t.traceName(tr)
	}
}

func (p *processor) traceTick() {
	if p.trace != nil {
		p.trace.Tick()
	}
}

// tracePark leaves out a task that yields or is preempted, which has its own event.
func (p *processor) tracePark(t *Task) {
	if t.waitsOn == OpYield || t.waitsOn == OpBlock {
		p.trace.Tick()
		return
	}
	calls := p.trace.Scratch()
	t.stack.Callers((*[8]uintptr)(calls))
	p.traceTask(t, trace.Event{Kind: trace.Park, Detail: uint8(t.waitsOn), Aux: p.trace.Site(calls)})
}

// traceTask records what t did, on p if it still has it.
func (p *processor) traceTask(t *Task, e trace.Event) {
	if e.Task = t.ticket.ID(); p.running == t {
		p.trace.Add(e)
	} else {
		p.rt.tracer.Load().record(e)
	}
}

func (p *processor) traceEnd(t *Task) {
	if p.trace != nil {
		p.traceTask(t, trace.Event{Kind: trace.End})
	}
}

// traceEvent takes p.mu itself.
func (p *processor) traceEvent(e trace.Event) {
	if p.rt.tracer.Load() != nil {
		p.mu.Lock()
		p.traceLocked(e)
		p.mu.Unlock()
	}
}

func (p *processor) traceLocked(e trace.Event) {
	if p.trace != nil {
		p.trace.Add(e)
	}
}

// traceDue says how late x is about to fire. It takes p.mu itself.
func (m *machine) traceDue(x expiry) {
	if _, endsPause := x.expirer.(*Group); !endsPause {
		m.p.traceEvent(trace.Event{Kind: trace.Due, Arg: uint64(max(m.rt.now()-x.when, 0))})
	}
}

// A taskName is kept apart from the Task, since few have one.
type taskName struct {
	text   string
	tracer *Tracer // the last that was told it
}

// SetName names t, the caller, in traces, dumps and stall reports.
func (t *Task) SetName(text string) {
	p := t.m.p
	p.mu.Lock()
	defer p.mu.Unlock()
	old, tr := t.name, p.rt.tracer.Load()
	t.name = &taskName{text, tr}
	switch {
	case tr == nil:
	case old == nil || old.tracer != tr:
		t.traceName(tr)
	case old.text != text:
		p.traceTask(t, trace.Event{Kind: trace.Rename, Arg: tr.recorder.LaterName(text)})
	}
}

// Name returns what t, the caller, last passed to SetName.
func (t *Task) Name() (text string, named bool) {
	if t.name == nil {
		return "", false
	}
	return t.name.text, true
}

func (t *Task) traceName(tr *Tracer) {
	t.name.tracer = tr
	tr.recorder.Name(trace.Name{Subject: trace.TaskName, ID: t.ticket.ID(), Text: t.name.text})
}

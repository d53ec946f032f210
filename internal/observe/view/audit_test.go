package view

import (
	"fmt"

	"github.com/gmp/gmp/internal/observe/trace"
)

// An audit follows a whole trace strictly. Unlike a replay, which believes each
// event, it refuses one that does not follow from those before.
type audit struct {
	tasks   map[uint64]*audited
	owner   map[int16]uint32 // of each processor that is held
	running map[int16]uint64
	batches map[int16]batch
}

type audited struct {
	state state // running, queued, global, parked or blocked
	proc  int16
	early bool // woken, and yet to park
}

// A batch is the Moves that an event has promised, and where they must come from.
type batch struct {
	left uint64
	from audited
}

func auditTrace(f *trace.File) error {
	a := audit{map[uint64]*audited{}, map[int16]uint32{}, map[int16]uint64{}, map[int16]batch{}}
	for e := range f.Events {
		t := a.tasks[e.Task]
		if t == nil {
			t = new(audited)
		}
		if before := *t; !a.allows(e, t) {
			return fmt.Errorf("%+v cannot happen to a task that is %s: %+v", e, stateNames[before.state], before)
		}
	}
	for id, t := range a.tasks {
		return fmt.Errorf("task %d is left %s", id, stateNames[t.state])
	}
	return nil
}

func (a audit) allows(e trace.Event, t *audited) (ok bool) {
	was, b := *t, a.batches[e.Proc]
	if (b.left > 0) != (e.Kind == trace.Move) {
		return false
	}
	switch e.Kind {
	case trace.Spawn:
		a.tasks[e.Task] = t
		ok = was.state == absent
	case trace.Ready, trace.Timer, trace.Network:
		t.early = was.state == running || was.state == blocked
		ok = was.state == parked || t.early
	case trace.Yield, trace.Preempt:
		ok = was.state == running && was.proc == e.Proc
	case trace.Return:
		ok = was.state == blocked
	case trace.Move:
		a.batches[e.Proc] = batch{b.left - 1, b.from}
		ok = was.state == b.from.state && was.proc == b.from.proc
	default:
		return a.allowsOther(e, t)
	}
	if e.Detail == trace.Global {
		a.put(t, global, 0)
	} else {
		a.put(t, queued, e.Proc)
	}
	return ok
}

// allowsOther is for the events that put no task in a queue.
func (a audit) allowsOther(e trace.Event, t *audited) (ok bool) {
	owner, held := a.owner[e.Proc]
	owned := held && owner == e.Aux
	runsHere := t.state == running && t.proc == e.Proc
	queuedHere := t.state == queued && t.proc == e.Proc
	executing := runsHere || t.state == blocked
	switch ok = true; e.Kind {
	case trace.Spill, trace.Demote:
		a.batches[e.Proc] = batch{e.Arg, audited{state: queued, proc: e.Proc}}
	case trace.Fetch:
		a.batches[e.Proc] = batch{e.Arg, audited{state: global}}
	case trace.Steal:
		a.batches[e.Proc] = batch{e.Arg, audited{state: queued, proc: int16(e.Aux)}}
		ok = e.Arg == max(e.Task/2, 1)
	case trace.Run:
		ok = owned && a.running[e.Proc] == 0 && !t.early && (queuedHere || t.state == blocked)
		a.put(t, running, e.Proc)
		a.running[e.Proc] = e.Task
	case trace.Park:
		if ok = executing || t.early; !t.early {
			a.put(t, parked, 0)
		}
		t.early = false
	case trace.End:
		ok = choose(e.Detail == 1, queuedHere, executing)
		a.put(t, absent, 0)
		delete(a.tasks, e.Task)
	case trace.Handoff:
		if runsHere {
			a.put(t, blocked, 0)
		}
		fallthrough
	case trace.Sleep:
		ok = e.Proc == trace.Outside || owned && a.running[e.Proc] == 0
		delete(a.owner, e.Proc)
	case trace.Acquire:
		for _, m := range a.owner {
			ok = ok && m != e.Aux
		}
		ok, a.owner[e.Proc] = ok && !held, e.Aux
	case trace.Spin:
		ok = owned && a.running[e.Proc] == 0
	case trace.Rename:
		ok = executing
	case trace.Lost:
		ok = false
	}
	return ok
}

func (a audit) put(t *audited, s state, proc int16) {
	if t.state == running {
		delete(a.running, t.proc)
	}
	t.state, t.proc = s, proc
}

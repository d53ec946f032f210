package sched

import (
	"context"
	"math"
	"time"
)

// The director files are all that the scheduler knows of deterministic testing. A Stepper is
// a runtime that decides nothing: its Director says which task takes the next step.
//
// To the tasks, it always looks as if their processor had just been handed off. So,
// with no test on any fast path, every scheduling point is slow, every park returns
// to the base, and every task that becomes runnable goes through inject.

// A Director is asked or told whatever the scheduler would otherwise decide.
// Unless noted, its methods are called by the task that is taking a step.
type Director interface {
	// Point is a scheduling point of t, which may be the director itself.
	Point(t *Task, op Op, on *Object)
	// GroupPoint is Point for an operation on g or, if that is nil, on a whole runtime.
	GroupPoint(t *Task, op Op, g *Group)
	// Spawned and Readied take the place of the run queues. Anyone may call them.
	Spawned(n NewTask, by Ticket)
	Readied(t, by Ticket)
	// Tasks describes the live tasks of g itself.
	Tasks(g *Group) []TaskInfo
	// Choose returns a number from 0 to n-1.
	Choose(n int) int
	// Time converts a reading of the clock.
	Time(reading int64) time.Time
	// WhenDone takes the place of context.AfterFunc.
	WhenDone(ctx context.Context, f func()) (stop func() bool)
	// Later has the director call f, which must not wait, if the clock moves on by d
	// for some other reason.
	Later(d time.Duration, f func())
	// GaveUp says that an attempt on a lock has failed.
	GaveUp()
	// Selecting comes before a select statement is run, and Selected after, with its case or -1.
	Selecting(Cases)
	Selected(index int)
	// Parking is for WillPark.
	Parking()
	// Arming says that the task is setting c.
	Arming(c *Callback)
	// WokeOutsider says that t has readied a goroutine, or a task of an ordinary runtime.
	WokeOutsider(t Ticket)
	// AwaitsOutsider says that the task may wait for an ordinary runtime.
	AwaitsOutsider()
	// UsedStray says that the task has come upon a runtime that another run made.
	UsedStray()
	// UsedByOutsider says that the caller, who is no task of the director's, is changing
	// a runtime that one of them made.
	UsedByOutsider()
	// Panicked is called on the stack that panicked.
	Panicked(Recovered)
	// WaitsNatively says that the task has to wait on a native channel. It parks for good.
	WaitsNatively()
	// Pinned says that the task has ended locked to its thread. It must not return.
	Pinned()
}

// Cases are those of a select.
type Cases interface {
	// Operands identifies what each is on: an *Object, the channel of a context, or else nil.
	Operands() []any
}

// A NewTask is a task that has yet to take its first step.
type NewTask struct {
	Fn      func()
	Group   *Group    // nil for what would be an ordinary goroutine
	Starter bool      // its first step takes a job from Group
	Timer   *Callback // that has started it, if one has
}

// DirectorTicket is the ticket of the goroutine that calls Step. Zero is that of anyone
// who is neither it nor one of its tasks.
const DirectorTicket = Ticket(math.MaxUint64)

// Director returns the director of t's runtime, or nil. t may be nil or a guest.
func (t *Task) Director() Director {
	if t == nil || t.rt == nil {
		return nil
	}
	return t.rt.director
}

// GiveUp notes that t's attempt on a lock has failed. t may be nil.
func (t *Task) GiveUp() {
	if d := t.Director(); d != nil {
		d.GaveUp()
	}
}

// WillPark comes before a park, if t may have had scheduling points in the user's code since the one for this wait.
func (t *Task) WillPark() {
	if d := t.Director(); d != nil {
		d.Parking()
	}
}

// WhenDone is context.AfterFunc for a function that never waits. t may be nil or a guest.
func (t *Task) WhenDone(ctx context.Context, f func()) (stop func() bool) {
	if d := t.Director(); d != nil {
		return d.WhenDone(ctx, f)
	}
	return context.AfterFunc(ctx, f)
}

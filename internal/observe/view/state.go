package view

import (
	"iter"
	"strconv"
)

// A state is where a task is, or what a machine or a processor is doing.
// page/replay.js finds them by their names.
type state uint8

const (
	absent   state = iota // ended, or not known; for a processor, idle
	running               // a task or a processor
	queued                // a task, in a local queue
	front                 // a task, put back at the head of one
	fresh                 // a task, among the children that come before one
	next                  // a task, in a next slot
	global                // a task, in the global queue
	parked                // a task
	blocked               // a task or a machine, after a hand-off
	held                  // a machine that has a processor, or a processor between tasks
	spinning              // a machine or a processor
	asleep                // a machine
	lost                  // a span whose events were dropped
)

var stateNames = []string{
	absent: "absent", running: "running", queued: "queued", front: "front", fresh: "fresh",
	next: "next", global: "global", parked: "parked", blocked: "blocked",
	held: "held", spinning: "spinning", asleep: "asleep", lost: "lost",
}

func (s state) runnable() bool { return s >= queued && s <= global }

// An alias is what a task is called for a time.
type alias struct {
	name    string // or "" if it has none
	ordinal int    // among the uses of that name, from 1
}

func (a alias) String() string {
	switch {
	case a.name == "":
		return "G" + strconv.Itoa(a.ordinal)
	case a.ordinal > 1:
		return a.name + "#" + strconv.Itoa(a.ordinal)
	}
	return a.name
}

type task struct {
	alias
	laterName uint64 // the number of its name, or 0 until it is renamed
	group     string // or "" until an event gives it
	groupID   uint64

	state   state
	proc    *processor // when running or in a local queue
	machine *machine   // when blocked
	site    parkSite   // when parked
	why     string     // site, in words
	since   int64      // when it became runnable, parked or blocked
	arrival int64      // orders the tasks of one queue
	slot    int        // its index in replay.runnable
	home    *processor // where it was spawned or last ran

	queuedAt int64 // when it joined the queue that it is in
	vigil    vigil

	row int // in the page's table of tasks, from 1
}

func (t *task) String() string {
	if t == nil {
		return "?"
	}
	return t.alias.String()
}

type machine struct {
	id    uint32
	state state
	proc  *processor // when held or spinning
	task  *task      // when blocked
	since int64

	row      int  // in the page's table of machines, from 1
	hasTrack bool // in Perfetto
}

func (m *machine) String() string {
	if m == nil {
		return "M?"
	}
	return "M" + strconv.FormatUint(uint64(m.id), 10)
}

type processor struct {
	id       int
	state    state
	task     *task // when running
	machine  *machine
	since    int64 // when its span began
	lastSeen int64 // the time of its latest event

	ranFrom  int64 // when its run began, which a rename does not end
	ranAs    alias // what the task was called then
	heldFrom int64 // as since, but not cut to the window
	holds    holds
	stall    *stall
	overdue  int64 // how late the timer that it is about to fire is

	hasTrack, hasStallTrack bool // in Perfetto
}

func (p *processor) String() string {
	if p == nil {
		return "P?"
	}
	return "P" + strconv.Itoa(p.id)
}

// A step is one thing that happened. Its phrase says which fields matter.
type step struct {
	time         int64
	clock        int64 // the virtual time, in an explored trace
	phrase       phrase
	proc, victim *processor
	task, by     *task
	machine      *machine
	n, of        int64
	duration     int64
	note         string
}

// A span is a time that a processor spent in one state, or that a machine spent blocked.
type span struct {
	from, to int64
	state    state
	proc     *processor
	machine  *machine
	task     *task
}

// An observer watches the part of a replay that is in the window. The changes
// that a step makes are reported after it.
type observer interface {
	stepped(step)
	// opened gives the tasks that the window starts with, in order of arrival.
	opened(iter.Seq[*task])
	spanned(span)
	taskChanged(*task)
	// renaming comes before the task has its new alias.
	renaming(*task, alias)
	machineChanged(*machine)
	procChanged(*processor)
}

// indifferent is the part of an observer that it has no use for.
type indifferent struct{}

func (indifferent) stepped(step)            {}
func (indifferent) opened(iter.Seq[*task])  {}
func (indifferent) spanned(span)            {}
func (indifferent) taskChanged(*task)       {}
func (indifferent) renaming(*task, alias)   {}
func (indifferent) machineChanged(*machine) {}
func (indifferent) procChanged(*processor)  {}

package view

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gmp/gmp/internal/observe/trace"
)

// A replay rebuilds the scheduler's state from a trace. It trusts each event
// over what it had believed, so it recovers from events that are missing.
type replay struct {
	file     *trace.File
	lang     Lang
	now      int64
	observer observer // indifferent until the window opens
	tally    *tally

	tasks    map[uint64]*task // but for those on the shelf
	shelf    shelf
	machines map[uint32]*machine
	procs    []*processor
	inUse    int     // how many of procs
	runnable []*task // in no order
	arrivals int64

	namesakes namesakes
	tree      *groupTree
	explored  *exploration        // nil unless the trace is of a test
	groups    map[uint64]string   // a cache
	reasons   map[parkSite]string // as many as the program has places to park
}

type parkSite struct {
	reason uint8
	site   uint32
}

func newReplay(f *trace.File) *replay {
	r := &replay{
		file: f, observer: indifferent{}, tally: newTally(0, 0),
		tasks: map[uint64]*task{}, machines: map[uint32]*machine{},
		shelf: newShelf(), namesakes: namesakes{named: trace.NewTable()},
		groups: map[uint64]string{}, reasons: map[parkSite]string{},
	}
	if f.Info.Policy == trace.Explored {
		r.explored = newExploration(f.Outcome)
	}
	r.resize(f.Info.Procs)
	return r
}

// play shows o what happens in v's window. The opening snapshot, whose events
// are at time 0, is always part of the state that o starts with. A replay
// plays once.
func (r *replay) play(v View, o observer) error {
	defer r.shelf.table.Close()
	defer r.namesakes.named.Close()
	from, to := v.bounds()
	r.lang, r.tree = v.Lang, newGroupTree(from, to)
	defer r.tree.folded.Close()
	open := false
	for e := range r.file.Events {
		if v.Window.endsBy(e.Time) {
			if !r.tree.readsOn(e) {
				break
			}
			continue
		}
		if !open && e.Time >= from && e.Time > 0 {
			r.open(from, o)
			open = true
		}
		if r.explored != nil {
			r.explored.clock.see(e.Time)
		}
		r.now = e.Time
		r.apply(e)
		if len(r.tasks) >= r.shelf.sweepAt {
			r.sweep()
		}
	}
	if !open {
		r.open(from, o)
	}
	r.close(to)
	return cmp.Or(r.file.Err(), r.shelf.table.Err(), r.namesakes.named.Err(), r.tree.folded.Err())
}

// open reports everything that exists as the changes of a first step.
func (r *replay) open(now int64, o observer) {
	r.now, r.observer, r.tally = now, o, newTally(now, r.inUse)
	r.tell(step{phrase: begins})
	o.opened(r.presentTasks)
	for _, m := range r.allMachines() {
		m.since = now
		o.machineChanged(m)
	}
	for _, p := range r.procs {
		p.since = now
		p.beginRun(now)
		o.procChanged(p)
	}
}

// presentTasks brings them all into memory, so it is only for an observer that shows them all.
func (r *replay) presentTasks(yield func(*task) bool) {
	for _, id := range r.shelvedPresent() {
		r.task(id)
	}
	slices.Values(byArrival(slices.Collect(maps.Values(r.tasks))))(yield)
}

// close counts what is still going on.
func (r *replay) close(now int64) {
	r.now = now
	for _, p := range r.procs {
		r.endStall(p, ongoing)
		r.endSpan(p, now)
	}
	for _, m := range r.allMachines() {
		r.endBlockage(m)
	}
	for _, t := range byArrival(r.runnable) {
		r.leaveQueue(t, nil)
		r.tally.stillWaiting(t, now)
	}
	for _, t := range r.tasks {
		if t.state == parked {
			r.tally.parkEnded(t.why, t.since, now)
		}
	}
	for _, s := range r.shelf.all {
		if s.state == parked {
			r.tally.parkEnded(r.reason(s.site), s.since, now)
		}
	}
	r.tally.resized(now, r.inUse)
}

func byArrival(tasks []*task) []*task {
	tasks = slices.DeleteFunc(slices.Clone(tasks), func(t *task) bool { return t.state == absent })
	slices.SortFunc(tasks, func(a, b *task) int { return cmp.Compare(a.arrival, b.arrival) })
	return tasks
}

func (r *replay) allMachines() []*machine {
	return slices.SortedFunc(maps.Values(r.machines), func(a, b *machine) int { return cmp.Compare(a.id, b.id) })
}

func (r *replay) tell(s step) {
	s.time = r.now
	if r.explored == nil || r.explored.retell(&s) {
		r.observer.stepped(s)
	}
}

// move puts t in state s, and takes it off the processor that it was running on.
// p matters only if it is to run, or to be in a local queue.
func (r *replay) move(t *task, s state, p *processor) {
	if ranOn := t.proc; t.state == running && ranOn.task == t {
		r.setProc(ranOn, held, nil)
	}
	switch was := t.state; {
	case was == parked:
		r.tally.parkEnded(t.why, t.since, r.now)
	case was.runnable() && s.runnable():
		r.leaveQueue(t, p)
	case was.runnable():
		t.vigil = vigil{}
		last := r.runnable[len(r.runnable)-1]
		r.runnable[t.slot], last.slot = last, t.slot
		r.runnable = r.runnable[:len(r.runnable)-1]
	}
	if !t.state.runnable() || !s.runnable() { // a wait lasts from queue to queue
		t.since = r.now
	}
	if s.runnable() && !t.state.runnable() {
		t.slot, r.runnable = len(r.runnable), append(r.runnable, t)
	}
	r.arrivals++
	t.state, t.proc, t.arrival, t.queuedAt = s, p, r.arrivals, r.now
	r.observer.taskChanged(t)
}

// occupy puts p in state s, running t if that is not nil.
func (r *replay) occupy(p *processor, s state, t *task) {
	if old := p.task; old != nil && old != t {
		r.move(old, absent, nil) // we missed how it left
	}
	r.setProc(p, s, t)
}

func (r *replay) setProc(p *processor, s state, t *task) {
	r.endSpan(p, r.now)
	p.state, p.task = s, t
	p.beginRun(r.now)
	r.observer.procChanged(p)
}

func (p *processor) beginRun(now int64) {
	if p.ranFrom = now; p.task != nil {
		p.ranAs = p.task.alias
	}
}

func (r *replay) endSpan(p *processor, at int64) {
	if p.state == running {
		r.tally.ran(p, at)
	}
	r.cutSpan(p, at)
}

// cutSpan reports p's span up to a time, and begins another.
func (r *replay) cutSpan(p *processor, at int64) {
	if t := p.task; p.state == running {
		p.holds.add(hold{t, t.alias, p.heldFrom, at})
		r.tree.spent(t, running, p.since, at)
	}
	if p.state == running || p.state == spinning || p.state == lost {
		s := span{from: p.since, to: at, state: p.state, proc: p, machine: p.machine, task: p.task}
		r.tally.spanned(s)
		r.observer.spanned(s)
	}
	p.since, p.heldFrom = at, at
}

// employ puts m in state s, holding p if that is not nil.
func (r *replay) employ(m *machine, s state, p *processor) {
	if m.state == s && m.proc == p && s != blocked {
		return
	}
	r.endBlockage(m)
	if old := m.proc; old != nil && old != p {
		r.occupy(old, absent, nil)
		old.machine = nil
	}
	if p != nil && p.machine != m {
		if p.machine != nil { // we missed how it let go
			r.employ(p.machine, absent, nil)
		}
		p.machine = m
	}
	m.state, m.proc, m.since = s, p, r.now
	r.observer.machineChanged(m)
}

func (r *replay) endBlockage(m *machine) {
	if m.state == blocked {
		r.tree.spent(m.task, blocked, m.since, r.now)
		r.observer.spanned(span{from: m.since, to: r.now, state: blocked, machine: m, task: m.task})
	}
}

func (r *replay) resize(procs int) {
	r.tally.resized(r.now, procs)
	r.inUse = procs
	r.proc(procs - 1)
}

// proc returns nil for trace.Outside, and for a number that no runtime has.
func (r *replay) proc(id int) *processor {
	if id < 0 || id >= trace.MaxProcs {
		return nil
	}
	for len(r.procs) <= id {
		r.procs = append(r.procs, &processor{id: len(r.procs)})
	}
	return r.procs[id]
}

func (r *replay) machine(id uint32) *machine {
	m := r.machines[id]
	if m == nil {
		m = &machine{id: id}
		r.machines[id] = m
	}
	return m
}

// task numbers tasks as they appear, since the trace's own numbers are sparse.
func (r *replay) task(id uint64) *task {
	t := r.tasks[id]
	if t != nil {
		return t
	}
	s, wasShelved := r.shelf.take(id)
	t = &task{alias: alias{name: r.name(id, s.laterName)}}
	r.tasks[id] = t
	if wasShelved {
		r.restore(t, s)
	} else {
		t.ordinal = r.namesakes.add(t.name)
	}
	if r.explored != nil {
		r.explored.meet(id, t)
	}
	return t
}

// name returns a task's first name, or else the later one of the given number.
func (r *replay) name(id, later uint64) string {
	name := r.file.Name(trace.TaskName, id)
	if later != 0 {
		name = r.file.Name(trace.LaterName, later)
	} else if first := r.file.FirstName(id); first != "" { // there is no telling which did what
		name = first + " … " + name
	}
	if r.explored != nil { // by number too, as in the test's report
		number := r.lang.sprintf(Text{"task %d", "任务 %d"}, id)
		name = choose(name == "", number, name+" ("+number+")")
	}
	return printable(name)
}

// enrol gives t its group, unless it has one.
func (r *replay) enrol(t *task, group uint64) {
	if t.group == "" {
		t.group, t.groupID = r.group(group), group
	}
}

// cachedGroups is a limit because a program may make a group for every request.
const cachedGroups = 1024

func (r *replay) group(id uint64) string {
	name, ok := r.groups[id]
	if !ok {
		if len(r.groups) == cachedGroups {
			clear(r.groups)
		}
		name = cmp.Or(printable(r.file.Name(trace.GroupName, id)), "#"+strconv.FormatUint(id, 10))
		r.groups[id] = name
	}
	return name
}

// reason says what a task parked on, and where.
func (r *replay) reason(key parkSite) string {
	text, ok := r.reasons[key]
	if ok {
		return text
	}
	text = "#" + strconv.Itoa(int(key.reason))
	if reasons := r.file.Info.Reasons; int(key.reason) < len(reasons) {
		text = r.lang.operation(reasons[key.reason][:min(len(reasons[key.reason]), 64)])
	}
	if function, file, ok := strings.Cut(r.file.Name(trace.SiteName, uint64(key.site)), " "); ok {
		text += " @ " + path.Base(function) + " " + path.Base(file)
	}
	r.reasons[key] = printable(text)
	return r.reasons[key]
}

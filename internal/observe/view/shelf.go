package view

import (
	"encoding/binary"
	"slices"

	"github.com/gmp/gmp/internal/observe/trace"
)

// A shelf keeps out of memory the tasks that may have ended unseen, among dropped
// events. They would pile up, and yet cannot be forgotten: any may still be alive.
type shelf struct {
	table      *trace.Table // by ID; the value is empty once the task is taken back
	doubtUntil int64        // the last arrival before the latest gap
	sweepAt    int          // how many tasks in memory call for a sweep
}

// minSweep spares short traces the shelf.
const minSweep = 1 << 13

func newShelf() shelf { return shelf{table: trace.NewTable(), sweepAt: minSweep} }

// A shelved task has numbers in place of text and pointers.
type shelved struct {
	state            state
	site             parkSite
	since, arrival   int64
	ordinal, row     int
	enrolled         bool
	group, laterName uint64
	home             int // or trace.Outside
	machine          uint32
}

// sweep shelves the doubtful tasks. It runs between events, when only processors,
// queues and machines point to a task that can still change.
func (r *replay) sweep() {
	blocking := map[*task]bool{}
	for _, m := range r.machines {
		blocking[m.task] = true
	}
	var ids []uint64
	for id, t := range r.tasks {
		waiting := t.state == parked || t.state == blocked
		if (t.state == absent || waiting && t.arrival <= r.shelf.doubtUntil) && !blocking[t] {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	for _, id := range ids {
		r.shelf.table.Put(shelfKey(id), shelve(r.tasks[id]).encode())
		delete(r.tasks, id)
	}
	r.shelf.sweepAt = max(2*len(r.tasks), minSweep)
}

func shelve(t *task) shelved {
	s := shelved{
		state: t.state, site: t.site, since: t.since, arrival: t.arrival, ordinal: t.ordinal, row: t.row,
		enrolled: t.group != "", group: t.groupID, laterName: t.laterName, home: trace.Outside,
	}
	if t.home != nil {
		s.home = t.home.id
	}
	if t.state == blocked {
		s.machine = t.machine.id
	}
	return s
}

func (r *replay) restore(t *task, s shelved) {
	t.state, t.since, t.arrival, t.ordinal, t.row = s.state, s.since, s.arrival, s.ordinal, s.row
	t.home, t.laterName = r.proc(s.home), s.laterName
	if s.enrolled {
		r.enrol(t, s.group)
	}
	switch s.state {
	case parked:
		t.site, t.why = s.site, r.reason(s.site)
	case blocked:
		t.machine = r.machines[s.machine]
		if t.machine == nil { // it has retired
			t.machine = &machine{id: s.machine}
		}
	}
}

// shelvedPresent returns the IDs of the shelved tasks that are parked or blocked.
func (r *replay) shelvedPresent() (ids []uint64) {
	for id, s := range r.shelf.all {
		if s.state != absent {
			ids = append(ids, id)
		}
	}
	return ids
}

// take removes a task from the shelf, if it is there.
func (h *shelf) take(id uint64) (s shelved, ok bool) {
	value := h.table.Get(shelfKey(id))
	if len(value) == 0 {
		return s, false
	}
	s = decodeShelved(value)
	h.table.Put(shelfKey(id), nil)
	return s, true
}

func (h *shelf) all(yield func(uint64, shelved) bool) {
	for key, value := range h.table.All {
		if len(value) > 0 && !yield(binary.BigEndian.Uint64(key), decodeShelved(value)) {
			return
		}
	}
}

func shelfKey(id uint64) []byte { return binary.BigEndian.AppendUint64(make([]byte, 0, 8), id) }

func (s shelved) encode() []byte {
	b := make([]byte, 0, 48)
	for _, n := range [...]int64{
		int64(s.state), int64(s.site.reason), int64(s.site.site), s.since, s.arrival, int64(s.ordinal), int64(s.row),
		choose[int64](s.enrolled, 1, 0), int64(s.group), int64(s.home), int64(s.machine), int64(s.laterName),
	} {
		b = binary.AppendVarint(b, n)
	}
	return b
}

func decodeShelved(b []byte) shelved {
	next := func() int64 {
		n, size := binary.Varint(b)
		b = b[size:]
		return n
	}
	return shelved{
		state: state(next()), site: parkSite{uint8(next()), uint32(next())}, since: next(), arrival: next(), ordinal: int(next()), row: int(next()),
		enrolled: next() == 1, group: uint64(next()), home: int(next()), machine: uint32(next()), laterName: uint64(next()),
	}
}

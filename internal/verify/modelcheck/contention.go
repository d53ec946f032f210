package modelcheck

import "slices"

// Most operations load what nobody writes during the race, or touch what only one
// thread does. Such an operation commutes with every step of the other threads, so
// a preemption before it is as good as one before the next, and it needs no point.
//
// Which ones those are is learnt. The set-up is the same in every schedule, so the
// variables that it touches can be numbered, and for each, contention collects who
// reads and writes it in any race. A search starts over whenever that shows a new
// conflict, so the one that finishes has skipped only what commuted in all of its
// schedules. A variable with no number always has its points.
type contention struct {
	assumed, seen []users // by number
	grew          bool    // seen has a conflict that assumed lacks
}

// users holds sets of thread IDs.
type users struct{ readers, writers uint64 }

func (u users) conflict(thread uint64, write bool) bool {
	if write {
		return (u.readers|u.writers)&^thread != 0
	}
	return u.writers&^thread != 0
}

func (c *contention) adopt() { c.assumed, c.grew = slices.Clone(c.seen), false }

// note records an operation, and reports whether it needs a scheduling point.
func (c *contention) note(variable, threadID int, write bool) bool {
	if threadID >= 64 {
		Failf("more than 64 threads")
	}
	seen, thread := &c.seen[variable], uint64(1)<<threadID
	set := &seen.readers
	if write {
		set = &seen.writers
	}
	if *set&thread == 0 {
		*set |= thread
		c.grew = c.grew || seen.conflict(thread, write)
	}
	return variable < len(c.assumed) && c.assumed[variable].conflict(thread, write)
}

// number does nothing once the race has begun.
func (r *run) number(v *Variable) {
	if v.numberedIn == r || r.schedule.Steps > 0 {
		return
	}
	v.numberedIn, v.number = r, r.numbered
	if r.numbered++; r.numbered > len(r.shared.seen) {
		r.shared.seen = append(r.shared.seen, users{})
	}
}

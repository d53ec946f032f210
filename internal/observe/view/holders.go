package view

import "sort"

// A hold is a time for which one task, under one name, had a processor.
type hold struct {
	task     *task
	alias    alias
	from, to int64
}

func (h hold) length() int64 { return h.to - h.from }

// longer returns h, or the part of other that is after since.
func (h hold) longer(other hold, since int64) hold {
	other.from = max(other.from, since)
	return choose(other.length() > h.length(), other, h)
}

// holds are those of a processor that no later one was as long as, oldest first. They are
// few, and yet the longest since any moment is among them.
type holds []hold

func (hs *holds) add(h hold) {
	n := len(*hs)
	for n > 0 && (*hs)[n-1].length() <= h.length() {
		n--
	}
	clear((*hs)[n:])
	*hs = append((*hs)[:n], h)
}

// longestHold returns the longest between since and now, cut to that time.
func (p *processor) longestHold(since, now int64) (best hold) {
	i := sort.Search(len(p.holds), func(i int) bool { return p.holds[i].to > since })
	for _, h := range p.holds[i:min(i+2, len(p.holds))] { // only the first can need cutting
		best = best.longer(h, since)
	}
	if p.state == running {
		best = best.longer(hold{p.task, p.task.alias, p.heldFrom, now}, since)
	}
	return best
}

// A vigil is what a runnable task has waited for so far.
type vigil struct {
	behind hold       // the longest
	proc   *processor // the last that it is known to have waited for
	since  int64      // when it began to wait for that one, in whatever queues
}

// leaveQueue notes whom t has waited behind in its queue. The global queue waits for
// whichever processor takes it from there, or with none, for them all.
func (r *replay) leaveQueue(t *task, taker *processor) {
	v, awaited := &t.vigil, r.procs
	p := choose(t.state == global, taker, t.proc)
	if p != nil {
		awaited = awaited[p.id : p.id+1]
	}
	if p != v.proc || p == nil {
		v.proc, v.since = p, t.queuedAt
	}
	if r.now-v.since <= v.behind.length() {
		return
	}
	for _, p := range awaited {
		v.behind = v.behind.longer(p.longestHold(v.since, r.now), v.since)
	}
}

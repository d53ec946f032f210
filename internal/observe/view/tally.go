package view

import "slices"

// listLength is how many rows each of the summary's lists has.
const listLength = 5

// A tally is the figures of a replay's window.
type tally struct {
	from       int64
	events     int64
	counts     [256]int64 // by trace.Kind
	stolen     int64
	migrations int64
	dropped    int64

	usage     map[*processor]*usage
	capacity  float64 // processor-nanoseconds on offer until resizedAt
	resizedAt int64
	procs     int

	delays              histogram // of the waits that ended
	waits, runs, stalls longest
	parks               map[string]*parkTotal
}

type usage struct{ running, spinning, lost, runs int64 }

type parkTotal struct{ count, time int64 }

func newTally(from int64, procs int) *tally {
	return &tally{from: from, resizedAt: from, procs: procs, usage: map[*processor]*usage{}, parks: map[string]*parkTotal{}}
}

func (y *tally) resized(now int64, procs int) {
	y.capacity += float64(y.procs) * float64(now-y.resizedAt)
	y.resizedAt, y.procs = now, procs
}

func (y *tally) usageOf(p *processor) *usage {
	if y.usage[p] == nil {
		y.usage[p] = new(usage)
	}
	return y.usage[p]
}

func (y *tally) spanned(s span) {
	switch u, length := y.usageOf(s.proc), s.to-s.from; s.state {
	case running:
		u.running += length
	case spinning:
		u.spinning += length
	case lost:
		u.lost += length
	}
}

// ran counts p's run, which ends at the given time.
func (y *tally) ran(p *processor, to int64) {
	y.usageOf(p).runs++
	y.runs.offer(episode{length: to - p.ranFrom, at: p.ranFrom, task: p.task, first: p.ranAs, last: p.task.alias, proc: p})
}

func (y *tally) waited(t *task, p *processor, now int64) {
	y.delays.add(now - t.since)
	y.waits.offer(waitOf(t, p, now))
}

// stillWaiting keeps a task that never ran from being missed.
func (y *tally) stillWaiting(t *task, now int64) {
	y.waits.offer(waitOf(t, nil, now))
}

func waitOf(t *task, p *processor, now int64) episode {
	return episode{length: now - t.since, at: t.since, task: t, first: t.alias, last: t.alias, proc: p, behind: t.vigil.behind}
}

func (y *tally) parkEnded(why string, since, now int64) {
	if now < y.from {
		return
	}
	total := y.parks[why]
	if total == nil {
		total = new(parkTotal)
		y.parks[why] = total
	}
	total.count++
	total.time += min(now-max(since, y.from), 1<<62-total.time)
}

// An episode is a stretch of one task's life.
type episode struct {
	length, at  int64
	task        *task
	first, last alias // what it was called as that began, and as it ended
	proc        *processor

	behind     hold  // for a wait
	least      int64 // for a stall whose length is only a limit: how long it is known to have been
	unfinished bool  // for a stall whose end is not in the window
}

func (e episode) name() string {
	if e.first != e.last {
		return e.first.String() + " → " + e.last.String()
	}
	return e.first.String()
}

func (e episode) duration() string {
	switch {
	case e.unfinished:
		return "≥" + brief(e.length)
	case e.least > 0 && brief(e.least) != brief(e.length):
		return brief(e.least) + "–" + brief(e.length)
	}
	return brief(e.length)
}

// longest holds the longest episodes offered, longest first.
type longest []episode

func (l *longest) offer(e episode) {
	i := len(*l)
	for i > 0 && (*l)[i-1].length < e.length {
		i--
	}
	if i < listLength {
		*l = slices.Insert((*l)[:min(len(*l), listLength-1)], i, e)
	}
}

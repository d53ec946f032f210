package view

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/binary"
	"iter"
)

// A column is a list of numbers, as varints. Numbers of one sort, side by side,
// compress to about a byte for each step.
type column struct {
	Len   int    `json:"length"`
	Max   int64  `json:"max"`
	Table string `json:"table"`
	Name  string `json:"name"`
	data  []byte
}

func (c *column) add(n int64) {
	c.Len, c.Max, c.data = c.Len+1, max(c.Max, n), binary.AppendUvarint(c.data, uint64(n))
}

// What a change is about.
const (
	aTask = iota
	aMachine
	aProcessor
)

// A recording is a replay as the page's tables; page/load.js reads them. A
// reference to a row, a processor or a text is its index plus one, or 0 for none.
type recording struct {
	indifferent
	explored bool

	steps struct {
		// delay is the time since the previous step, and changes is how many that one made.
		delay, changes, phrase, proc, victim, task, by, machine, n, of, duration, note column
		// tick is how far the virtual clock has moved since the previous step, if the trace is explored.
		tick column
	}
	// at is the processor, machine, task or text that goes with the state.
	changes  struct{ about, who, state, at column }
	tasks    struct{ name, ordinal, group column }
	machines struct{ id column }
	renames  struct{ step, task, name, ordinal column }

	texts       []string
	textRefs    map[string]int64
	lastTime    int64
	lastClock   int64
	lastChanges int
}

func (r *recording) stepped(s step) {
	c := &r.steps
	c.delay.add(s.time - r.lastTime)
	c.changes.add(int64(r.changes.who.Len - r.lastChanges))
	r.lastTime, r.lastChanges = s.time, r.changes.who.Len
	if r.explored {
		c.tick.add(s.clock - r.lastClock)
		r.lastClock = s.clock
	}
	c.phrase.add(int64(s.phrase))
	c.proc.add(procRef(s.proc))
	c.victim.add(procRef(s.victim))
	c.task.add(r.taskRef(s.task))
	c.by.add(r.taskRef(s.by))
	c.machine.add(r.machineRef(s.machine))
	c.n.add(s.n)
	c.of.add(s.of)
	c.duration.add(s.duration)
	c.note.add(r.textRef(s.note))
}

func (r *recording) opened(tasks iter.Seq[*task]) {
	for t := range tasks {
		r.taskChanged(t)
	}
}

func (r *recording) taskChanged(t *task) {
	at := procRef(t.proc)
	switch t.state {
	case parked:
		at = r.textRef(t.why)
	case blocked:
		at = r.machineRef(t.machine)
	case global:
		at = 0
	}
	r.change(aTask, r.taskRef(t), t.state, at)
}

func (r *recording) renaming(t *task, to alias) {
	c := &r.renames
	c.step.add(int64(r.steps.phrase.Len - 1))
	c.task.add(r.taskRef(t))
	c.name.add(r.textRef(to.name))
	c.ordinal.add(int64(to.ordinal))
}

func (r *recording) machineChanged(m *machine) {
	at := procRef(m.proc)
	if m.state == blocked {
		at = r.taskRef(m.task)
	}
	r.change(aMachine, r.machineRef(m), m.state, at)
}

func (r *recording) procChanged(p *processor) {
	r.change(aProcessor, procRef(p), p.state, r.taskRef(p.task))
}

func (r *recording) change(about, who int64, s state, at int64) {
	c := &r.changes
	c.about.add(about)
	c.who.add(who)
	c.state.add(int64(s))
	c.at.add(at)
}

func procRef(p *processor) int64 {
	if p == nil {
		return 0
	}
	return int64(p.id) + 1
}

func (r *recording) taskRef(t *task) int64 {
	if t == nil {
		return 0
	}
	if c := &r.tasks; t.row == 0 {
		c.name.add(r.textRef(t.name))
		c.ordinal.add(int64(t.ordinal))
		c.group.add(r.textRef(t.group))
		t.row = c.name.Len
	}
	return int64(t.row)
}

func (r *recording) machineRef(m *machine) int64 {
	if m == nil {
		return 0
	}
	if m.row == 0 {
		r.machines.id.add(int64(m.id))
		m.row = r.machines.id.Len
	}
	return int64(m.row)
}

func (r *recording) textRef(text string) int64 {
	if text == "" {
		return 0
	}
	if r.textRefs[text] == 0 {
		r.texts = append(r.texts, text)
		r.textRefs[text] = int64(len(r.texts))
	}
	return r.textRefs[text]
}

// pack lists the columns, and returns their data in that order, gzipped and in base64.
func (r *recording) pack() (columns []column, packed string) {
	var out bytes.Buffer // so no write can fail
	zip, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	add := func(table, name string, c column) {
		c.Table, c.Name = table, name
		columns = append(columns, c)
		zip.Write(c.data)
	}
	add("steps", "delay", r.steps.delay)
	add("steps", "changes", r.steps.changes)
	add("steps", "phrase", r.steps.phrase)
	add("steps", "proc", r.steps.proc)
	add("steps", "victim", r.steps.victim)
	add("steps", "task", r.steps.task)
	add("steps", "by", r.steps.by)
	add("steps", "machine", r.steps.machine)
	add("steps", "n", r.steps.n)
	add("steps", "of", r.steps.of)
	add("steps", "duration", r.steps.duration)
	add("steps", "note", r.steps.note)
	add("steps", "tick", r.steps.tick)
	add("changes", "about", r.changes.about)
	add("changes", "who", r.changes.who)
	add("changes", "state", r.changes.state)
	add("changes", "at", r.changes.at)
	add("tasks", "name", r.tasks.name)
	add("tasks", "ordinal", r.tasks.ordinal)
	add("tasks", "group", r.tasks.group)
	add("machines", "id", r.machines.id)
	add("renames", "step", r.renames.step)
	add("renames", "task", r.renames.task)
	add("renames", "name", r.renames.name)
	add("renames", "ordinal", r.renames.ordinal)
	zip.Close()
	return columns, base64.StdEncoding.EncodeToString(out.Bytes())
}

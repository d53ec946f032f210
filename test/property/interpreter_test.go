package property_test

import (
	"maps"
	"slices"
	"testing"
)

// A world is a state of a program, as the Go specification describes it. It has
// no queues of waiters, since the specification promises no order among them.
type world struct {
	next    [maxTasks]int
	waiting [maxTasks]bool // it has begun its next statement, and found no case ready
	seen    outcome
	buffer  [maxChannels]string // a byte for each value
	closed  [maxChannels]bool
}

// allowed returns every outcome of p in which no task can go on.
func allowed(p program) map[outcome]bool {
	outcomes, visited := map[outcome]bool{}, map[world]bool{}
	var visit func(world)
	visit = func(w world) {
		if visited[w] {
			return
		}
		visited[w] = true
		var successors []world
		for task := range p.tasks {
			if w.next[task] < len(p.tasks[task]) {
				successors = append(successors, w.steps(p, task)...)
			}
		}
		if len(successors) == 0 {
			outcomes[w.seen] = true
		}
		for _, s := range successors {
			visit(s)
		}
	}
	visit(world{})
	return outcomes
}

func (w world) after(task int, saw string) world {
	w.next[task]++
	w.waiting[task] = false
	w.seen[task] += saw
	return w
}

// steps returns the worlds that one step of a task can lead to.
func (w world) steps(p program, task int) (next []world) {
	s := p.tasks[task][w.next[task]]
	if s.closes {
		c := s.cases[0].channel
		if c == nilChannel || w.closed[c] {
			return []world{w.after(task, sawPanic)}
		}
		w.closed[c] = true
		return []world{w.after(task, sawClose)}
	}
	for i, c := range s.cases {
		next = append(next, w.communications(p, task, i, c)...)
	}
	switch {
	case len(next) > 0 || w.waiting[task]:
		return next
	case s.hasDefault:
		return []world{w.after(task, sawDefault)}
	}
	w.waiting[task] = true
	return []world{w}
}

// communications returns the ways in which a task's case i can proceed.
func (w world) communications(p program, task, i int, c comm) []world {
	if c.channel == nilChannel {
		return nil
	}
	buffer, sends := w.buffer[c.channel], c.sends != 0
	switch {
	case sends && w.closed[c.channel]:
		return []world{w.after(task, sawPanic)}
	case sends && len(buffer) < p.capacity[c.channel]:
		w.buffer[c.channel] += string([]byte{byte(c.sends)})
		return []world{w.after(task, sawSend(i))}
	case !sends && len(buffer) > 0:
		w.buffer[c.channel] = buffer[1:]
		return []world{w.after(task, sawReceive(i, int(buffer[0]), true))}
	case !sends && w.closed[c.channel]:
		return []world{w.after(task, sawReceive(i, 0, false))}
	case p.capacity[c.channel] == 0:
		return w.meetings(p, task, i, c)
	}
	return nil
}

// meetings pairs a case on an unbuffered channel with each waiting task's opposite.
func (w world) meetings(p program, task, i int, c comm) (next []world) {
	for other := range p.tasks {
		if other == task || !w.waiting[other] {
			continue
		}
		for j, d := range p.tasks[other][w.next[other]].cases {
			switch {
			case d.channel != c.channel:
			case c.sends != 0 && d.sends == 0:
				next = append(next, w.after(task, sawSend(i)).after(other, sawReceive(j, c.sends, true)))
			case c.sends == 0 && d.sends != 0:
				next = append(next, w.after(task, sawReceive(i, d.sends, true)).after(other, sawSend(j)))
			}
		}
	}
	return next
}

func TestInterpreterOnKnownPrograms(t *testing.T) {
	var (
		send1, send2 = statement{cases: []comm{{sends: 1}}}, statement{cases: []comm{{sends: 2}}}
		receive      = statement{cases: []comm{{}}}
		trySend      = statement{cases: send1.cases, hasDefault: true}
		tryReceive   = statement{cases: receive.cases, hasDefault: true}
		closeIt      = statement{cases: receive.cases, closes: true}
	)
	for name, test := range map[string]struct {
		capacity int
		tasks    [][]statement
		want     []outcome
	}{
		"two defaults never meet":      {0, [][]statement{{trySend}, {tryReceive}}, []outcome{{"default;", "default;"}}},
		"a sender may be late":         {0, [][]statement{{send1}, {tryReceive}}, []outcome{{"", "default;"}, {"0:sent;", "0:1,true;"}}},
		"a select cannot meet itself":  {0, [][]statement{{{cases: []comm{{sends: 1}, {}}}}}, []outcome{{}}},
		"close fails a waiting sender": {0, [][]statement{{send1}, {closeIt, closeIt}}, []outcome{{"panic;", "close;panic;"}}},
		"a buffer is drained in order": {2, [][]statement{{send1, send2, closeIt}, {receive, receive, receive}},
			[]outcome{{"0:sent;0:sent;close;", "0:1,true;0:2,true;0:0,false;"}}},
	} {
		got := allowed(program{[maxChannels]int{test.capacity}, test.tasks})
		if len(got) != len(test.want) || slices.ContainsFunc(test.want, func(o outcome) bool { return !got[o] }) {
			t.Errorf("%s: got %q, want %q", name, slices.Collect(maps.Keys(got)), test.want)
		}
	}
}

package trial

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sim/stage"
)

// What a trace says of a failure. It comes from the same episodes and names as the text.

const (
	linesAround  = 3
	mostMessages = 20_000 // the last
)

// outcome is given the time of each step, among the events.
func (s *Story) outcome(test string, v Verdict, detail string, times []int64, messages []trace.Message) trace.Outcome {
	o := trace.Outcome{Test: test, Verdict: v.String()}
	if len(times) > 0 {
		o.At = times[len(times)-1]
	}
	if v >= Failed && len(times) > 0 {
		o.At, o.Message, o.Tasks = times[s.length()-1], s.message(v, detail), s.tasksAtEnd()
		for _, t := range s.cycle {
			o.Cycle = append(o.Cycle, uint64(t.id))
		}
		o.Story = s.tracedEpisodes(times)
	}
	for _, m := range messages {
		if m.Sent -= s.began; m.Sent < 0 || m.Sent > o.At {
			continue
		}
		if m.Arrived != 0 && m.Arrived-s.began <= o.At {
			m.Arrived = max(m.Arrived-s.began, 1)
		} else {
			m.Arrived = 0
		}
		o.Messages = append(o.Messages, m)
	}
	o.Messages = o.Messages[max(len(o.Messages)-mostMessages, 0):]
	s.addSources(&o)
	return o
}

func (s *Story) message(v Verdict, detail string) string {
	switch v {
	case Failed:
		return cmp.Or(strings.TrimSpace(s.failure.message), "the test was failed, with no message")
	case Raced:
		return detail
	case Panicked: // whose stack follows
		detail, _, _ = strings.Cut(detail, "\n\n")
	default: // whose tasks follow
		detail, _, _ = strings.Cut(detail, "\n")
	}
	return detail
}

var stateNames = [...]string{
	stage.Unstarted: "unstarted", stage.AtPoint: "runnable", stage.Woken: "runnable", stage.Waiting: "blocked", stage.Ended: "ended",
}

func (s *Story) tasksAtEnd() (tasks []trace.TaskAtEnd) {
	var all []hold
	for _, o := range s.objectOf {
		all = append(all, o.holds...)
	}
	slices.SortFunc(all, func(a, b hold) int { return cmp.Compare(a.step, b.step) })
	holds := map[*task][]trace.Hold{}
	for _, h := range all {
		took := s.steps[h.step].did
		holds[h.task] = append(holds[h.task], trace.Hold{Object: s.nameOf(took.object), Reading: h.reading, Since: s.where(took.site)})
	}
	for _, t := range s.tasks {
		live := t.atEnd.state != stage.Ended && !t.stranded
		if !live && holds[t] == nil {
			continue
		}
		end := trace.TaskAtEnd{ID: uint64(t.id), Function: s.functionOf(t), Started: s.where(t.origin), State: stateNames[stage.Ended], Holds: holds[t]}
		if live {
			end.State, end.Reason, end.Objects = stateNames[t.atEnd.state], reason(t.atEnd), s.namesIn(t.atEnd.operation)
			end.Stack = s.stackAt(t, t.atEnd.site)
			for _, u := range s.awaited(t) {
				end.WaitsFor = append(end.WaitsFor, uint64(u.id))
			}
		}
		tasks = append(tasks, end)
	}
	return tasks
}

func reason(m moment) string {
	if m.state == stage.Unstarted || m.op == sched.OpNone {
		return ""
	}
	return m.op.String()
}

func (s *Story) namesIn(o *operation) (names []string) {
	for _, object := range o.operands() {
		names = append(names, s.nameOf(object))
	}
	return names
}

// kindNames leaves out the episodes in which nothing happens, or that the events show.
var kindNames = map[episodeKind]string{did: "step", blocked: "block", preempted: "switch", paused: "pause", failed: "fail"}

func (s *Story) tracedEpisodes(times []int64) (episodes []trace.Episode) {
	for _, e := range s.episodes {
		if kindNames[e.kind] == "" {
			continue
		}
		told := trace.Episode{
			Task: uint64(e.task.id), Kind: kindNames[e.kind], Reason: reason(e.moment), Object: strings.Join(s.namesIn(e.operation), ", "),
			Where: s.positionOf(e), For: int64(e.lasts), Time: max(times[max(e.step, 0)], s.timeOf(e)-s.began),
		}
		if e.kind == preempted {
			told.Next = uint64(s.steps[e.step+1].task)
		} else if st := s.steps[max(e.step, 0)]; e.kind == did && e.op == sched.OpSelect {
			if told.Object = ""; st.chosen >= 0 && st.chosen < len(e.cases) && e.cases[st.chosen] != nil {
				told.Object = s.nameOf(e.cases[st.chosen])
			}
		}
		episodes = append(episodes, told)
	}
	return episodes
}

func (s *Story) addSources(o *trace.Outcome) {
	o.Sources = map[string]map[int]string{}
	add := func(positions ...trace.Position) {
		for _, p := range positions {
			for n := p.Line - linesAround; n <= p.Line+linesAround; n++ {
				if line, ok := s.file(p.File).Line(n); ok && o.Sources[p.File] == nil {
					o.Sources[p.File] = map[int]string{n: line}
				} else if ok {
					o.Sources[p.File][n] = line
				}
			}
		}
	}
	for _, e := range o.Story {
		add(e.Where)
	}
	for _, t := range o.Tasks {
		add(t.Started)
		add(t.Stack...)
		for _, h := range t.Holds {
			add(h.Since)
		}
	}
}

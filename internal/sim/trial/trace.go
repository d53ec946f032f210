package trial

import (
	"bytes"
	"fmt"

	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sim/stage"
)

// A Trace is a story as a trace of one processor, on the virtual clock. Its
// outcome is kept apart until it is written, since only the last process to have it knows the replay command.
type Trace struct {
	Frames  []byte // the names and the events
	Outcome trace.Outcome
}

// Bytes returns t as a whole file.
func (t *Trace) Bytes() []byte {
	var file bytes.Buffer // which cannot fail
	w := trace.NewWriter(&file, sched.StepperTraceInfo())
	w.Flush()
	file.Write(t.Frames)
	w.Outcome(t.Outcome)
	w.Close()
	return file.Bytes()
}

// Trace returns that of a test which has ended as given. messages have the stage's times.
func (s *Story) Trace(test string, v Verdict, detail string, messages []trace.Message) *Trace {
	s.settle()
	var frames bytes.Buffer // which cannot fail
	w := trace.NewWriter(&frames, trace.Info{})
	w.Flush()
	frames.Reset()
	times := s.writeEvents(w, s.writeNames(w))
	w.Flush()
	return &Trace{frames.Bytes(), s.outcome(test, v, detail, times, messages)}
}

// writeNames returns the number of each task's group.
func (s *Story) writeNames(w *trace.Writer) (groupOf map[int]uint32) {
	w.Name(trace.Name{Subject: trace.GroupName, Text: sched.RootName})
	numbers, groupOf := map[string]uint32{"": 0}, map[int]uint32{}
	for _, t := range s.tasks {
		if t.group != "" && numbers[t.group] == 0 {
			n := uint32(len(numbers))
			numbers[t.group] = n
			w.Name(trace.Name{Subject: trace.GroupName, ID: uint64(n), Text: t.group})
		}
		groupOf[t.id] = numbers[t.group]
		name := s.functionOf(t)
		if t.firstName != "" {
			name = t.firstName + aside(name)
		}
		if name != "" {
			w.Name(trace.Name{Subject: trace.TaskName, ID: uint64(t.id), Text: name})
		}
	}
	return groupOf
}

// writeEvents returns the time that each step has among them.
func (s *Story) writeEvents(w *trace.Writer, groupOf map[int]uint32) (times []int64) {
	events := []trace.Event{{Kind: trace.Acquire}}
	latest := func() int64 { return events[len(events)-1].Time }
	add := func(at int64, task int, e trace.Event) {
		e.Time, e.Task = max(at-s.began, latest()+1), uint64(task) // those at 0 are the opening snapshot
		events = append(events, e)
	}
	addArrivals := func(arrivals []arrival, caused bool, stepAt int64) {
		for _, a := range arrivals {
			kind := trace.Ready
			if a.new {
				kind = trace.Spawn
			} else if a.cause == 0 {
				kind = trace.Timer
			}
			if at := a.at; caused == (a.cause != 0) {
				if caused {
					at = stepAt // whereas the clock may have jumped since
				}
				add(at, a.task, trace.Event{Kind: kind, Arg: uint64(a.cause), Aux: groupOf[a.task]})
			}
		}
	}
	sites := map[trace.Position]uint32{{}: 0}
	number := func(p trace.Position) uint32 {
		if _, known := sites[p]; !known {
			n := uint32(len(sites))
			sites[p] = n
			w.Name(trace.Name{Subject: trace.SiteName, ID: uint64(n), Text: fmt.Sprintf("%s %s:%d", p.Function, p.File, p.Line)})
		}
		return sites[p]
	}
	addArrivals(s.initial, false, 0)
	for i, st := range s.steps {
		if i == 0 || s.steps[i-1].task != st.task || s.steps[i-1].to != stage.AtPoint || s.isPausedAfter(i-1) {
			add(st.at, st.task, trace.Event{Kind: trace.Run, Arg: uint64(groupOf[st.task])})
		}
		times = append(times, max(st.at-s.began, latest()))
		addArrivals(st.arrivals, true, st.at)
		if st.renamed != "" {
			w.Name(trace.Name{Subject: trace.LaterName, ID: uint64(i + 1), Text: st.renamed + aside(s.functionOf(s.tasks[st.task-1]))})
			add(st.at, st.task, trace.Event{Kind: trace.Rename, Arg: uint64(i + 1)})
		}
		switch {
		case st.to == stage.Ended:
			add(st.at, st.task, trace.Event{Kind: trace.End})
		case st.to != stage.AtPoint:
			add(st.at, st.task, trace.Event{Kind: trace.Park, Detail: uint8(st.next.op), Aux: number(s.where(st.next.site))})
		case s.isPausedAfter(i) || i+1 < len(s.steps) && s.steps[i+1].task != st.task:
			kind := trace.Preempt
			if st.next.op == sched.OpYield {
				kind = trace.Yield
			}
			add(st.at, st.task, trace.Event{Kind: kind, Aux: groupOf[st.task]})
		}
		addArrivals(st.arrivals, false, 0)
	}
	w.Events(events)
	return times
}

// isPausedAfter reports whether the task of step i is held back straight after it.
func (s *Story) isPausedAfter(i int) bool {
	return s.pause != nil && s.pause.step == i && s.pause.task.id == s.steps[i].task
}

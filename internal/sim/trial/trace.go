package trial

import (
	"io"

	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sim/stage"
)

// WriteTrace writes the story as a trace of one processor, on the virtual clock.
func (s *Story) WriteTrace(to io.Writer) error {
	w := trace.NewWriter(to, sched.StepperTraceInfo())
	w.Name(trace.Name{Subject: trace.GroupName, Text: sched.RootName})
	groupIDs := map[string]uint32{"": 0}
	for id := 1; id <= len(s.names); id++ {
		if group := s.groups[id]; group != "" && groupIDs[group] == 0 {
			n := uint32(len(groupIDs))
			groupIDs[group] = n
			w.Name(trace.Name{Subject: trace.GroupName, ID: uint64(n), Text: group})
		}
		if name := s.names[id]; name != "" {
			w.Name(trace.Name{Subject: trace.TaskName, ID: uint64(id), Text: name})
		}
	}
	events := []trace.Event{{Kind: trace.Acquire}}
	add := func(at int64, task int, e trace.Event) {
		e.Time, e.Task = max(at, events[len(events)-1].Time+1), uint64(task) // those at 0 are the opening snapshot
		events = append(events, e)
	}
	addArrivals := func(arrivals []arrival, caused bool) {
		for _, a := range arrivals {
			kind := trace.Ready
			if a.new {
				kind = trace.Spawn
			} else if a.cause == 0 {
				kind = trace.Timer
			}
			if at := a.at; caused == (a.cause != 0) {
				if caused {
					at = 0 // within the step, whereas the clock may have jumped since
				}
				add(at, a.task, trace.Event{Kind: kind, Arg: uint64(a.cause), Aux: groupIDs[s.groups[a.task]]})
			}
		}
	}
	addArrivals(s.initial, false)
	sites := map[string]uint32{}
	for i, st := range s.steps {
		if i == 0 || s.steps[i-1].task != st.task || s.steps[i-1].to != stage.AtPoint {
			add(st.at, st.task, trace.Event{Kind: trace.Run, Arg: uint64(groupIDs[s.groups[st.task]])})
		}
		addArrivals(st.arrivals, true)
		switch {
		case st.to == stage.Ended:
			add(st.at, st.task, trace.Event{Kind: trace.End})
		case st.to != stage.AtPoint:
			if sites[st.site] == 0 {
				sites[st.site] = uint32(len(sites) + 1)
				w.Name(trace.Name{Subject: trace.SiteName, ID: uint64(len(sites)), Text: "test " + st.site})
			}
			add(st.at, st.task, trace.Event{Kind: trace.Park, Detail: uint8(st.waitsIn), Aux: sites[st.site]})
		case i+1 < len(s.steps) && s.steps[i+1].task != st.task:
			add(st.at, st.task, trace.Event{Kind: trace.Preempt, Aux: groupIDs[s.groups[st.task]]})
		}
		addArrivals(st.arrivals, false)
	}
	w.Events(events)
	return w.Close()
}

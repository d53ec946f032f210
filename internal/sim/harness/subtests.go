package harness

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// subtests follows those of one run of a test. The name "" stands for the test itself.
type subtests struct {
	testPaused  bool
	open        map[string]*subtest
	intrusions  map[string]string // the first in each
	distortions map[string]string // likewise; see Worker.Distort
	leaves      map[string]bool   // those that have ended with none of their own, and whether they started a task
	timesheet   *timesheet        // nil unless it is a repeat
}

type subtest struct {
	started    int // how many tasks had been, when it began
	isParent   bool
	concurrent bool
	release    func() // see trial.Process.HoldRealTime
}

func (s *subtests) note(name, parent string, m Moment, started int) {
	if s.timesheet != nil {
		s.timesheet.note(name, m == Began || m == Resumed)
	}
	if m == Began {
		if s.open == nil {
			s.open, s.leaves = map[string]*subtest{}, map[string]bool{}
		}
		if p := s.open[parent]; p != nil {
			p.isParent = true
		}
		s.open[name] = &subtest{started: started}
	}
	switch sub := s.open[name]; {
	case sub == nil:
	case m == Paused:
		sub.concurrent = true
	case m == Ended:
		if !sub.isParent {
			s.leaves[name] = sub.concurrent || started > sub.started
		}
		if delete(s.open, name); sub.release != nil {
			sub.release()
		}
	}
}

// intrude holds the clock to real time until the subtest has ended.
func (s *subtests) intrude(name, what string, hold func() (release func())) {
	sub := s.open[name]
	if sub == nil { // a task that an ended subtest has left, or one of the test's own
		name = ""
		for open := range s.open {
			if _, ok := s.intrusions[open]; ok { // which may be what it serves
				return
			}
		}
	}
	if _, known := s.intrusions[name]; known {
		return
	}
	if s.intrusions == nil {
		s.intrusions = map[string]string{}
	}
	s.intrusions[name] = what
	if release := hold(); sub != nil {
		sub.release = release
	}
}

func (s *subtests) distort(name, what string) {
	if s.distortions == nil {
		s.distortions = map[string]string{}
	}
	s.distortions[name] = cmp.Or(s.distortions[name], what)
}

// isWithin reports whether a subtest is another, or is under it.
func isWithin(name, other string) bool {
	return other == "" || name == other || strings.HasPrefix(name, other+"/")
}

func (s *subtests) intruded() []string { return slices.Sorted(maps.Keys(s.intrusions)) }

// outside returns one of the intrusions, or "".
func (s *subtests) outside() string {
	if len(s.intrusions) == 0 {
		return ""
	}
	return s.intrusions[s.intruded()[0]]
}

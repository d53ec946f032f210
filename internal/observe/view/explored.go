package view

import (
	"cmp"
	"maps"
	"slices"
	"sort"

	"github.com/gmp/gmp/internal/observe/trace"
)

// An exploration is what a replay needs besides, for the trace of a test. An explorer chose
// its order, so the scheduler's reasons did not apply, and its times are not real.
type exploration struct {
	clock virtualClock
	cast  map[uint64]*task // those that the outcome mentions, each nil until it appears
}

func newExploration(o *trace.Outcome) *exploration {
	x := &exploration{clock: virtualClock{{}}, cast: map[uint64]*task{}}
	if o == nil {
		return x
	}
	for _, t := range o.Tasks {
		x.cast[t.ID] = nil
		for _, id := range t.WaitsFor {
			x.cast[id] = nil
		}
	}
	for _, e := range o.Story {
		x.cast[e.Task], x.cast[e.Next] = nil, nil
	}
	return x
}

func (x *exploration) meet(id uint64, t *task) {
	if _, mentioned := x.cast[id]; mentioned {
		x.cast[id] = t
	}
}

// retell leaves a step only what was so, and reports whether it is worth telling.
func (x *exploration) retell(s *step) bool {
	s.clock = x.clock.at(s.time)
	switch s.phrase {
	case begins, ends, renames:
	case submitted, submittedLocal, timerStartsLate:
		s.phrase = exploredStart
	case spawns, spawnsFresh, spawnsGlobal:
		s.phrase = exploredSpawn
	case wakes, wakesNext, wakesGlobal:
		s.phrase = exploredWake
	case woken, wokenOutside, timerFires, timerFiresLate, socketReady:
		s.phrase = exploredWoken
	case yields:
		s.phrase = exploredYield
	case preempted, preemptedGlobal:
		s.phrase = exploredSwitch
	case runs, runsNext, runsFresh, runsQueued:
		s.phrase = exploredRun
	case parks, parksWoken:
		s.phrase = exploredPark
	default:
		return false
	}
	return true
}

// A virtualClock recovers a test's time from its trace's. Events at one instant are written
// a nanosecond apart, to keep them in order, so it lists the streaks of those.
type virtualClock []struct{ first, last int64 }

func (c *virtualClock) see(time int64) {
	if streak := &(*c)[len(*c)-1]; time <= streak.last+1 {
		streak.last = time
	} else {
		*c = append(*c, virtualClock{{time, time}}...)
	}
}

func (c virtualClock) at(time int64) int64 {
	i := sort.Search(len(c), func(i int) bool { return c[i].last+1 >= time })
	if i < len(c) && c[i].first <= time {
		return max(c[i].first, 0)
	}
	return time
}

// summarizeExplored has no figure of time spent, which would mean nothing.
func (v View) summarizeExplored(r *replay, s *summary) {
	y, lang, clock := r.tally, v.Lang, r.explored.clock
	from, to := v.bounds()
	s.About = printable(lang.sprintf(Text{
		"An explored schedule: %d events, from %s to %s of virtual time. The explorer chose the order, and no time here is real. %s",
		"探索得到的调度：%d 个事件，虚拟时间从 %s 到 %s。顺序由探索器选定，这里的时间都不是真实时间。%s",
	}, y.events, brief(clock.at(from)), brief(clock.at(to)), v.Trace.Info.GoVersion))

	totals := table{Title: lang.Of(Text{"Totals", "总计"})}
	totals.add(lang.Of(Text{"Tasks spawned", "创建的任务"}), decimal(y.counts[trace.Spawn]))
	totals.add(lang.Of(Text{"Switches", "切换"}), decimal(y.counts[trace.Run]))
	totals.add(lang.Of(Text{"Switches from a task that could go on", "从本可继续的任务切走"}), decimal(y.counts[trace.Preempt]))

	waits := lang.table(Text{"Where tasks wait most often", "等待最频繁的位置"}, Text{"on|waits", "等待|次数"})
	reasons := slices.SortedFunc(maps.Keys(y.parks), func(a, b string) int {
		return cmp.Or(cmp.Compare(y.parks[b].count, y.parks[a].count), cmp.Compare(a, b))
	})
	for _, why := range reasons[:min(len(reasons), listLength)] {
		waits.add(why, decimal(y.parks[why].count))
	}
	s.Tables = withRows(totals, waits)
	if o := v.Trace.Outcome; o != nil {
		s.Ending, s.Traffic = r.ending(o), v.traffic(o.Messages, clock)
	}
	if s.Traffic != nil {
		s.Tables = append(s.Tables, s.Traffic.table(lang))
	}
}

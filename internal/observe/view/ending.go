package view

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/gmp/gmp/internal/observe/trace"
)

// An ending is a test's outcome, in words.
type ending struct {
	Heading string   `json:"heading"`
	Passed  bool     `json:"passed"`
	Message string   `json:"message"`
	Replay  string   `json:"replay"`
	At      int64    `json:"at"`
	Cycle   line     `json:"cycle"`
	Tasks   []fate   `json:"tasks"` // the cycle first, in its order
	Story   []moment `json:"story"`
	// Sources is by file, and then by line.
	Sources map[string]map[int]string `json:"sources"`
}

// A fate is what became of one task.
type fate struct {
	State   line    `json:"state"` // which begins with its name
	Origin  line    `json:"origin"`
	Holds   []sited `json:"holds"`
	Stack   []place `json:"stack"`
	Frame   int     `json:"frame"` // the one in Stack to show first
	InCycle bool    `json:"inCycle"`
	// WaitsFor has indices in ending.Tasks.
	WaitsFor []int `json:"waitsFor"`
}

type sited struct {
	Line  line  `json:"line"`
	Where place `json:"where,omitzero"`
}

type moment struct {
	sited
	At    int64  `json:"at"`
	Fails bool   `json:"fails"`
	Clock string `json:"clock"` // the virtual time, if it has moved
}

// A place is a line of source.
type place struct {
	Label string `json:"label"`
	File  string `json:"file"`
	Line  int    `json:"line"`
}

func (r *replay) mention(id uint64) line {
	if t := r.explored.cast[id]; t != nil {
		return line{{Text: t.String(), Task: t.row}}
	}
	return line{{Text: r.name(id, 0)}} // it is not in the window
}

func placeOf(p trace.Position) place {
	if p.File == "" {
		return place{Label: printable(p.Function)}
	}
	label := fmt.Sprintf("%s:%d", path.Base(p.File), p.Line)
	if p.Function != "" {
		label = path.Base(p.Function) + " " + label
	}
	return place{printable(label), printable(p.File), p.Line}
}

// printableText is printable for text that has lines and tabs.
func printableText(text string) string {
	lines := strings.Split(strings.TrimRight(text, "\r\n"), "\n")
	for i, l := range lines {
		lines[i] = printable(strings.ReplaceAll(strings.TrimSuffix(l, "\r"), "\t", "    "))
	}
	return strings.Join(lines, "\n")
}

// noticeable is the least that the clock must move for a story to say so. It creeps on at every step.
const noticeable = int64(time.Millisecond)

// usersFrame returns the index of the first frame that is not the standard library's, or 0.
func usersFrame(stack []trace.Position) int {
	return max(slices.IndexFunc(stack, func(p trace.Position) bool {
		slash := strings.LastIndex(p.Function, "/") + 1
		name, _, _ := strings.Cut(p.Function[slash:], ".")
		pkg := p.Function[:slash] + name
		top, _, _ := strings.Cut(pkg, "/")
		return strings.Contains(top, ".") || !strings.HasSuffix(path.Dir(p.File), "/src/"+pkg) && path.Dir(p.File) != pkg
	}), 0)
}

func (r *replay) ending(o *trace.Outcome) *ending {
	e := &ending{
		Heading: printable(r.lang.verdict(o.Verdict)), Passed: o.Verdict == "passed" || o.Verdict == "skipped",
		Message: printableText(o.Message), Replay: printable(o.Replay), At: o.At,
		Tasks: r.fates(o), Sources: map[string]map[int]string{},
	}
	if o.Test != "" {
		e.Heading = printable(o.Test) + r.lang.Of(Text{": ", "："}) + e.Heading
	}
	for _, id := range o.Cycle {
		e.Cycle = append(append(e.Cycle, r.mention(id)...), word{Text: " → "})
	}
	if len(o.Cycle) > 0 {
		e.Cycle = r.lang.compose(Text{"Each waits for the next: {0}{1}", "循环等待：{0}{1}"}, e.Cycle, r.mention(o.Cycle[0]))
	}
	var clock int64
	for _, episode := range o.Story {
		m := moment{sited: sited{r.tellEpisode(episode), placeOf(episode.Where)}, At: episode.Time, Fails: episode.Kind == "fail"}
		if now := r.explored.clock.at(episode.Time); now-clock >= noticeable && brief(now) != brief(clock) {
			m.Clock, clock = r.lang.sprintf(Text{"at %s of virtual time", "虚拟时间 %s"}, brief(now)), now
		}
		e.Story = append(e.Story, m)
	}
	for file, lines := range o.Sources {
		shown := map[int]string{}
		for n, text := range lines {
			shown[n] = printableText(text)
		}
		e.Sources[printable(file)] = shown
	}
	return e
}

func (r *replay) fates(o *trace.Outcome) (all []fate) {
	rank := map[uint64]int{} // negative in the cycle
	for i, id := range o.Cycle {
		rank[id] = i - len(o.Cycle)
	}
	tasks := slices.Clone(o.Tasks)
	slices.SortStableFunc(tasks, func(a, b trace.TaskAtEnd) int { return cmp.Compare(rank[a.ID], rank[b.ID]) })
	index := map[uint64]int{}
	for i, t := range tasks {
		index[t.ID] = i
	}
	for _, t := range tasks {
		fails := slices.ContainsFunc(o.Story, func(e trace.Episode) bool { return e.Kind == "fail" && e.Task == t.ID })
		f := fate{State: r.tellState(t, fails), Frame: usersFrame(t.Stack), InCycle: rank[t.ID] < 0}
		if !strings.Contains(r.mention(t.ID).String(), t.Function) {
			f.Origin = code(path.Base(t.Function))
		}
		if started := placeOf(t.Started); started.Label != "" {
			f.Origin = r.lang.compose(choose(f.Origin == nil, Text{"started at {1}", "创建于 {1}"}, Text{"{0}, started at {1}", "{0}，创建于 {1}"}),
				f.Origin, code(started.Label))
		}
		for _, h := range t.Holds {
			holds := choose(h.Reading, Text{"holds {0} for reading", "持有 {0} 的读锁"}, Text{"holds {0}", "持有 {0}"})
			f.Holds = append(f.Holds, sited{r.lang.compose(holds, code(h.Object)), placeOf(h.Since)})
		}
		for _, p := range t.Stack {
			f.Stack = append(f.Stack, placeOf(p))
		}
		for _, id := range t.WaitsFor {
			if i, listed := index[id]; listed {
				f.WaitsFor = append(f.WaitsFor, i)
			}
		}
		all = append(all, f)
	}
	return all
}

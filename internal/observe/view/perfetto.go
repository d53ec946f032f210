package view

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strconv"

	"github.com/gmp/gmp/internal/observe/trace"
)

// Chrome's format has processes and threads, which serve here as sections and tracks.
// Perfetto names a thread by its number alone, so no two sections may share one.
// It also takes 0 for the kernel's idle task, and a process's for its main thread.
const (
	processorSection = iota + 1
	machineSection
	stallSection
	groupSection
	networkSection

	firstProcessorTrack
	firstStallTrack   = firstProcessorTrack + trace.MaxProcs
	firstMachineTrack = firstStallTrack + trace.MaxProcs
)

var sectionNames = [...]Text{
	processorSection: {"Processors", "处理器"},
	machineSection:   {"Blocked machines", "阻塞的机器"},
	stallSection:     {"Stalls", "停滞"},
	groupSection:     {"Groups, in cores", "各组用量（核）"},
	networkSection:   {"Messages between hosts (virtual time)", "主机间的消息（虚拟时间）"},
}

// WritePerfetto writes the window as Chrome trace JSON.
func (v View) WritePerfetto(w io.Writer) error {
	r := newReplay(v.Trace)
	x := &perfetto{out: bufio.NewWriterSize(w, 1<<16), lang: v.Lang, explored: r.explored != nil}
	fmt.Fprint(x.out, `{"displayTimeUnit":"ns","traceEvents":[`, "\n")
	x.nameSection(processorSection, choose(x.explored, Text{
		"Explored schedule (virtual time, and 1 ns for each event)", "探索得到的调度（虚拟时间，每个事件另加 1 ns）",
	}, sectionNames[processorSection]))
	if err := r.play(v, x); err != nil {
		return err
	}
	if !x.explored {
		x.writeGroups(r)
	} else if o := v.Trace.Outcome; o != nil {
		x.writeEnding(r.ending(o), v)
		x.writeTraffic(v.traffic(o.Messages, r.explored.clock))
	}
	fmt.Fprint(x.out, "\n]}\n")
	return x.out.Flush()
}

type perfetto struct {
	indifferent
	out      *bufio.Writer // remembers the first error
	lang     Lang
	explored bool
	named    [len(sectionNames)]bool
}

type track struct {
	section int
	id      int64
	owner   fmt.Stringer
	named   *bool // kept by the owner, so that it goes when a machine retires
}

func (p *processor) track() track {
	return track{processorSection, firstProcessorTrack + int64(p.id), p, &p.hasTrack}
}

func (p *processor) stallTrack() track {
	return track{stallSection, firstStallTrack + int64(p.id), p, &p.hasStallTrack}
}

func (m *machine) track() track {
	return track{machineSection, firstMachineTrack + int64(m.id), m, &m.hasTrack}
}

func (x *perfetto) spanned(s span) {
	name := x.lang.Of(labels[stateNames[s.state]])
	args := fmt.Sprintf(`"machine":"%v"`, s.machine)
	if s.task != nil && s.state != lost {
		name = s.task.String()
		args = choose(x.explored, "", args+",") + `"group":` + quote(s.task.group)
	}
	if s.proc != nil {
		x.begin(s.proc.track(), s.from)
	} else {
		x.begin(s.machine.track(), s.from)
	}
	fmt.Fprintf(x.out, `"ph":"X","dur":%s,"cat":"%s","name":%s,"args":{%s}}`, micros(s.to-s.from), stateNames[s.state], quote(name), args)
}

func (x *perfetto) stepped(s step) {
	switch mark := marks[s.phrase]; {
	case bars[s.phrase] == "stall":
		from := max(s.time-s.duration, 0)
		x.begin(s.proc.stallTrack(), from)
		fmt.Fprintf(x.out, `"ph":"X","dur":%s,"cat":"stall","name":%s,"args":{"what":%s}}`,
			micros(s.time-from), quote(s.task.String()), quote(s.sentence(x.lang)))
	case s.phrase == timerFiresLate || s.phrase == timerStartsLate:
		x.instant(s.proc, s.time, "timer", x.lang.operation("timer"), s.sentence(x.lang))
	case mark != "":
		x.instant(s.proc, s.time, mark, x.lang.Of(Text{mark, labels[mark][Chinese]}), s.sentence(x.lang))
	}
}

// instant marks p's track or, if that is nil, all the processors'.
func (x *perfetto) instant(p *processor, at int64, category, name, what string) {
	if p != nil {
		x.begin(p.track(), at)
	} else {
		x.beginIn(processorSection, at)
	}
	fmt.Fprintf(x.out, `"ph":"i","s":"%s","cat":"%s","name":%s,"args":{"what":%s}}`, choose(p != nil, "t", "p"), category, quote(name), quote(what))
}

// writeGroups makes a counter of each chart in the summary.
func (x *perfetto) writeGroups(r *replay) {
	g := r.tree
	if !g.hasGroups() || g.to == g.from {
		return
	}
	series := quote(choose(g.sampled, "CPU", x.lang.Of(labels["running"])))
	uses := map[string]int{} // counters of one name would be merged
	for _, l := range g.lines()[1:] {
		name := l.node.label(x.lang, r.group)
		uses[name]++
		name = quote(alias{name, uses[name]}.String())
		for i, part := range append(l.parts[:], 0) {
			x.beginIn(groupSection, g.from+int64(float64(i)*g.partWidth()))
			fmt.Fprintf(x.out, `"ph":"C","name":%s,"args":{%s:%.3f}}`, name, series, part/g.partWidth())
		}
	}
}

func (x *perfetto) writeEnding(e *ending, v View) {
	shows := func(at int64) bool { return at >= int64(v.Window.From) && !v.Window.endsBy(at) }
	for _, m := range e.Story {
		if shows(m.At) {
			x.instant(nil, m.At, "story", m.Line.String(), m.Where.Label)
		}
	}
	if shows(e.At) {
		x.instant(nil, e.At, "verdict", e.Heading, e.Message)
	}
}

// writeTraffic uses asynchronous events, since messages overlap.
func (x *perfetto) writeTraffic(t *traffic) {
	if t == nil {
		return
	}
	for i, m := range t.Messages {
		common := fmt.Sprintf(`"cat":"message","id":%d,"name":%s`, i+1, quote(t.Hosts[m.From]+" → "+t.Hosts[m.To]))
		x.beginIn(networkSection, m.At)
		fmt.Fprintf(x.out, `"ph":"%s",%s,"args":{"bytes":%d,"arrived":%t}}`, choose(m.Took != "", "b", "n"), common, m.Bytes, m.Took != "")
		if m.Took != "" {
			x.beginIn(networkSection, max(m.arrived, m.At))
			fmt.Fprintf(x.out, `"ph":"e",%s}`, common)
		}
	}
}

func (x *perfetto) nameSection(section int, name Text) {
	x.named[section] = true
	fmt.Fprintf(x.out, `{"ph":"M","name":"process_name","pid":%d,"args":{"name":%s}}`, section, quote(x.lang.Of(name)))
}

// beginIn writes the start of an event, naming its section if that is new.
func (x *perfetto) beginIn(section int, at int64) {
	if !x.named[section] {
		x.out.WriteString(",\n")
		x.nameSection(section, sectionNames[section])
	}
	fmt.Fprintf(x.out, ",\n"+`{"pid":%d,"ts":%s,`, section, micros(at))
}

// begin is beginIn for an event on a track.
func (x *perfetto) begin(t track, at int64) {
	if !*t.named {
		*t.named = true
		name := choose(x.explored, x.lang.Of(labels["tasks"]), t.owner.String())
		fmt.Fprintf(x.out, ",\n"+`{"ph":"M","name":"thread_name","pid":%d,"tid":%d,"args":{"name":%s}}`, t.section, t.id, quote(name))
	}
	x.beginIn(t.section, at)
	fmt.Fprintf(x.out, `"tid":%d,`, t.id)
}

func micros(ns int64) string {
	return strconv.FormatInt(ns/1000, 10) + "." + strconv.FormatInt(1000+ns%1000, 10)[1:]
}

func quote(s string) string {
	quoted, _ := json.Marshal(s) // a string cannot fail
	return string(quoted)
}

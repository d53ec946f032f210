package view

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"

	"github.com/gmp/gmp/internal/observe/trace"
)

// Chrome's format has processes and threads, which serve here as sections and tracks.
const (
	processorSection = 1
	machineSection   = 2
)

// WritePerfetto writes the window as Chrome trace JSON.
func (v View) WritePerfetto(w io.Writer) error {
	x := &perfetto{out: bufio.NewWriterSize(w, 1<<16), lang: v.Lang}
	fmt.Fprint(x.out, `{"displayTimeUnit":"ns","traceEvents":[`, "\n")
	const section = `{"ph":"M","name":"process_name","pid":%d,"args":{"name":%s}}`
	fmt.Fprintf(x.out, section+",\n", processorSection, quote(v.Lang.Of(Text{"Processors", "处理器"})))
	fmt.Fprintf(x.out, section, machineSection, quote(v.Lang.Of(Text{"Blocked machines", "阻塞的机器"})))
	if err := newReplay(v.Trace).play(v, x); err != nil {
		return err
	}
	fmt.Fprint(x.out, "\n]}\n")
	return x.out.Flush()
}

type perfetto struct {
	indifferent
	out  *bufio.Writer // remembers the first error
	lang Lang
}

type track struct {
	section int
	id      int64
	owner   fmt.Stringer
	named   *bool // kept by the owner, so that it goes when a machine retires
}

func (x *perfetto) spanned(s span) {
	name := stateNames[s.state]
	args := fmt.Sprintf(`"machine":"%v"`, s.machine)
	if s.task != nil && s.state != lost {
		name = s.task.String()
		args += `,"group":` + quote(s.task.group)
	}
	if s.proc != nil {
		x.begin(s.proc.track(), s.from)
	} else {
		x.begin(s.machine.track(), s.from)
	}
	length := s.to - s.from
	fmt.Fprintf(x.out, `"ph":"X","dur":%d.%03d,"cat":"%s","name":%s,"args":{%s}}`,
		length/1000, length%1000, stateNames[s.state], quote(name), args)
}

func (x *perfetto) stepped(s step) {
	mark := marks[s.phrase]
	if mark == "" {
		return
	}
	if s.proc != nil {
		x.begin(s.proc.track(), s.time)
	} else {
		fmt.Fprintf(x.out, ",\n"+`{"pid":%d,"ts":%d.%03d,`, processorSection, s.time/1000, s.time%1000)
	}
	fmt.Fprintf(x.out, `"ph":"i","s":"%s","cat":"%s","name":"%[2]s","args":{"what":%s}}`,
		choose(s.proc != nil, "t", "p"), mark, quote(s.sentence(x.lang)))
}

// Perfetto names a thread by its number alone, so no two sections may share one.
// It also takes 0 for the kernel's idle task, and a process's for its main thread.
const (
	firstProcessorTrack = machineSection + 1
	firstMachineTrack   = firstProcessorTrack + trace.MaxProcs
)

func (p *processor) track() track {
	return track{processorSection, firstProcessorTrack + int64(p.id), p, &p.hasTrack}
}

func (m *machine) track() track {
	return track{machineSection, firstMachineTrack + int64(m.id), m, &m.hasTrack}
}

// begin writes the start of an event, naming its track if that is new.
func (x *perfetto) begin(t track, at int64) {
	if !*t.named {
		*t.named = true
		fmt.Fprintf(x.out, ",\n"+`{"ph":"M","name":"thread_name","pid":%d,"tid":%d,"args":{"name":"%v"}}`, t.section, t.id, t.owner)
	}
	fmt.Fprintf(x.out, ",\n"+`{"pid":%d,"tid":%d,"ts":%d.%03d,`, t.section, t.id, at/1000, at%1000)
}

func quote(s string) string {
	quoted, _ := json.Marshal(s) // a string cannot fail
	return string(quoted)
}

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
	x := &perfetto{out: bufio.NewWriterSize(w, 1<<16), lang: v.Lang, named: map[track]bool{}}
	fmt.Fprint(x.out, `{"displayTimeUnit":"ns","traceEvents":[`, "\n")
	const section = `{"ph":"M","name":"process_name","pid":%d,"args":{"name":%s}}`
	fmt.Fprintf(x.out, section+",\n", processorSection, quote(v.Lang.Of(Text{"Processors", "处理器"})))
	fmt.Fprintf(x.out, section, machineSection, quote(v.Lang.Of(Text{"Blocked machines", "阻塞的机器"})))
	newReplay(v.Trace).play(v, x)
	fmt.Fprint(x.out, "\n]}\n")
	return x.out.Flush()
}

type perfetto struct {
	indifferent
	out   *bufio.Writer // remembers the first error
	lang  Lang
	named map[track]bool
}

type track struct {
	section int
	id      int64
}

func (x *perfetto) spanned(s span) {
	name := stateNames[s.state]
	args := fmt.Sprintf(`"machine":"%v"`, s.machine)
	if s.task != nil && s.state != lost {
		name = s.task.String()
		args += `,"group":` + quote(s.task.group)
	}
	if s.proc != nil {
		x.begin(track{processorSection, int64(s.proc.id)}, s.proc, s.from)
	} else {
		x.begin(track{machineSection, int64(s.machine.id)}, s.machine, s.from)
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
		x.begin(track{processorSection, int64(s.proc.id)}, s.proc, s.time)
	} else {
		fmt.Fprintf(x.out, ",\n"+`{"pid":%d,"ts":%d.%03d,`, processorSection, s.time/1000, s.time%1000)
	}
	fmt.Fprintf(x.out, `"ph":"i","s":"%s","cat":"%s","name":"%[2]s","args":{"what":%s}}`,
		choose(s.proc != nil, "t", "p"), mark, quote(s.sentence(x.lang)))
}

// begin writes the start of an event, naming its track if that is new.
func (x *perfetto) begin(t track, name fmt.Stringer, at int64) {
	// Perfetto names a thread by its number alone, so no two sections may share one.
	// It also takes 0 for the kernel's idle task, and a process's for its main thread.
	tid := machineSection + 1 + t.id
	if t.section == machineSection {
		tid += trace.MaxProcs
	}
	if !x.named[t] {
		x.named[t] = true
		fmt.Fprintf(x.out, ",\n"+`{"ph":"M","name":"thread_name","pid":%d,"tid":%d,"args":{"name":"%v"}}`, t.section, tid, name)
	}
	fmt.Fprintf(x.out, ",\n"+`{"pid":%d,"tid":%d,"ts":%d.%03d,`, t.section, tid, at/1000, at%1000)
}

func quote(s string) string {
	quoted, _ := json.Marshal(s) // a string cannot fail
	return string(quoted)
}

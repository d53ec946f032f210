package view

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

// WriteStory tells each step as text, with the queues that it leaves. It is for
// traces of a few tasks.
func (v View) WriteStory(w io.Writer) error {
	s := &storyteller{out: bufio.NewWriter(w), lang: v.Lang, replay: newReplay(v.Trace)}
	fmt.Fprintf(s.out, "%s\n\n%s\n\n", v.Title, wrap(v.Intro, 88))
	if err := s.replay.play(v, s); err != nil {
		return err
	}
	s.showState()
	return s.out.Flush()
}

// wrap breaks text into lines of at most width columns, where its language allows.
func wrap(text string, width int) string {
	var lines []string
	var line, word string
	for state := -1; text != ""; line += word {
		word, text, _, state = uniseg.FirstLineSegmentInString(text, state)
		if uniseg.StringWidth(line+word) > width {
			lines, line = append(lines, strings.TrimSpace(line)), ""
		}
	}
	return strings.Join(append(lines, line), "\n")
}

type storyteller struct {
	indifferent
	out    *bufio.Writer
	lang   Lang
	replay *replay
	steps  int
	shown  string
}

// stepped comes before the step's changes, so the previous step's are complete.
func (s *storyteller) stepped(st step) {
	if s.steps > 0 {
		s.showState()
	}
	fmt.Fprintf(s.out, "%2d. %s\n", s.steps, st.sentence(s.lang))
	s.steps++
}

// showState writes a line such as "P0 M0:main [G1 G2]    P1 idle []    global []".
func (s *storyteller) showState() {
	const column = 36
	var line string
	waiting := byArrival(s.replay.runnable)
	for _, p := range s.replay.procs {
		cell := p.String() + " " + s.holder(p)
		if slot := list(waiting, next, p); slot != nil {
			cell += " next:" + strings.Join(slot, ",")
		}
		newest := append(list(waiting, front, p), list(waiting, fresh, p)...)
		slices.Reverse(newest)
		cell += fmt.Sprint(" ", append(newest, list(waiting, queued, p)...))
		line += cell + strings.Repeat(" ", max(column-uniseg.StringWidth(cell), 2))
	}
	line += fmt.Sprint(s.lang.Of(Text{"global ", "全局 "}), list(waiting, global, nil))
	if line != s.shown {
		s.shown = line
		fmt.Fprintf(s.out, "      %s\n", line)
	}
}

func (s *storyteller) holder(p *processor) string {
	switch p.state {
	case absent:
		return s.lang.Of(Text{"idle", "空闲"})
	case running:
		return p.machine.String() + ":" + p.task.String()
	case spinning:
		return p.machine.String() + s.lang.Of(Text{" spinning", " 自旋"})
	}
	return p.machine.String()
}

// list names those of tasks that are in state s, on p unless that is nil.
func list(tasks []*task, s state, p *processor) (names []string) {
	for _, t := range tasks {
		if t.state == s && (p == nil || t.proc == p) {
			names = append(names, t.String())
		}
	}
	return names
}

package property_test

import (
	"fmt"
	"strings"

	"pgregory.net/rapid"
)

const (
	maxTasks    = 4
	maxChannels = 2
	nilChannel  = maxChannels
)

// A program is tasks that each run a list of statements, over shared channels.
type program struct {
	capacity [maxChannels]int
	tasks    [][]statement
}

// A statement is a close, or else a select. A select of one case and no default
// is a plain send or receive.
type statement struct {
	closes     bool // the channel of its only case
	cases      []comm
	hasDefault bool
	viaSelect  bool // do not use a Chan's own methods, even if they would do
}

// A comm is one case. A send's value is unique in the program, and never 0.
type comm struct {
	channel int
	sends   int
}

// An outcome is what each task saw. It stops short for a task that waits for good.
type outcome [maxTasks]string

// These are the entries of an outcome.
const (
	sawClose   = "close;"
	sawDefault = "default;"
	sawPanic   = "panic;"
)

func sawSend(i int) string                    { return fmt.Sprintf("%d:sent;", i) }
func sawReceive(i, value int, ok bool) string { return fmt.Sprintf("%d:%d,%t;", i, value, ok) }

var programs = rapid.Custom(func(t *rapid.T) (p program) {
	for i := range p.capacity {
		p.capacity[i] = rapid.IntRange(0, 2).Draw(t, "capacity")
	}
	values := 0
	comms := rapid.Custom(func(t *rapid.T) (c comm) {
		c.channel = rapid.SampledFrom([]int{0, 1, 0, 1, 0, 0, 1, 0, nilChannel}).Draw(t, "channel")
		if rapid.Bool().Draw(t, "sends") {
			values++
			c.sends = values
		}
		return c
	})
	statements := rapid.Custom(func(t *rapid.T) statement {
		kind := rapid.SampledFrom([]string{"plain", "select", "plain", "try", "select", "default", "close"}).Draw(t, "kind")
		s := statement{closes: kind == "close", hasDefault: kind == "try" || kind == "default", viaSelect: kind == "select" || kind == "default"}
		if s.viaSelect {
			s.cases = rapid.SliceOfN(comms, 1, 3).Draw(t, "cases")
		} else {
			s.cases = []comm{comms.Draw(t, "case")}
		}
		return s
	})
	p.tasks = rapid.SliceOfN(rapid.SliceOfN(statements, 1, 3), 2, maxTasks).Draw(t, "tasks")
	return p
})

// GoString is how rapid prints a program.
func (p program) GoString() string {
	var b strings.Builder
	fmt.Fprintf(&b, "capacities %v, and c%d is nil", p.capacity, nilChannel)
	for i, task := range p.tasks {
		fmt.Fprintf(&b, "\ntask %d:", i)
		for _, s := range task {
			var parts []string
			for _, c := range s.cases {
				switch {
				case s.closes:
					parts = append(parts, fmt.Sprintf("close(c%d)", c.channel))
				case c.sends != 0:
					parts = append(parts, fmt.Sprintf("c%d <- %d", c.channel, c.sends))
				default:
					parts = append(parts, fmt.Sprintf("<-c%d", c.channel))
				}
			}
			if s.hasDefault {
				parts = append(parts, "default")
			}
			fmt.Fprintf(&b, " {%s}", strings.Join(parts, " | "))
		}
	}
	return b.String()
}

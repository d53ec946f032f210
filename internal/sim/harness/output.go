package harness

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/gmp/gmp/internal/sim/trial"
)

// A part names a segment alike in every worker: it is the nth with its key.
type part struct {
	key
	n int
}

// parts yields r's segments. The last is left out while r is running.
func (r *run) parts(ended bool) func(yield func(part, []byte) bool) {
	return func(yield func(part, []byte) bool) {
		seen := map[key]int{}
		for i, seg := range r.segments {
			end := int64(len(r.output))
			if i+1 < len(r.segments) {
				end = min(r.segments[i+1].Offset, end)
			} else if !ended {
				return
			}
			if seen[seg.Key]++; !yield(part{seg.Key, seen[seg.Key]}, r.output[min(seg.Offset, end):end]) {
				return
			}
		}
	}
}

// stream prints the first worker's output for as long as nothing in it can be overruled.
func (s *supervisor) stream(r *run) {
	s.learn(r)
	for p, text := range r.parts(false) {
		if s.printed[p] {
			continue
		}
		t := r.tests[p.key]
		isLast := t != nil && t.outcome != nil && (p.n == 2 || r.count(p.key) == 1)
		switch {
		case p.key == "" && p.n > 1 || r.disturbed:
			return
		case !isLast:
			s.settleIfLeftOut(p.key, r)
		case t.search == nil || len(t.search.Found) > 0 || t.search.Unrepeatable || t.search.FirstUse:
			if t.outcome.Verdict != trial.Skipped || !t.outcome.Clean {
				return
			}
			s.skip(p.key, r)
		default:
			if s.pass(p.key, r, t.search); s.verdict(p.key).Failed {
				return
			}
		}
		s.printPart(p, text)
	}
}

func (r *run) count(k key) (n int) {
	for _, seg := range r.segments {
		if seg.Key == k {
			n++
		}
	}
	return n
}

// print prints the rest of the output, in last's order.
func (s *supervisor) print(last *run) {
	shown := map[*run]map[part][]byte{}
	for p := range last.parts(true) {
		from := cmp.Or(s.verdict(p.key).shown, last)
		if shown[from] == nil {
			shown[from] = maps.Collect(from.parts(true))
		}
		first, second := part{p.key, 1}, part{p.key, 2}
		switch text := shown[from][p]; {
		case p.key == "" || p.n == 2:
			s.printPart(p, text)
		case s.printed[first] && !s.concluded[p.key] && from.count(p.key) == 1: // it was seen to pause, and here it has not
			s.printPart(second, resumed(p.name(), text))
		case last.count(p.key) == 1: // or the other way round
			s.printPart(first, text)
			s.printPart(second, shown[from][second])
		default:
			s.printPart(first, text)
		}
	}
}

// resumed makes the whole of a test's output that of its second half.
func resumed(name string, text []byte) []byte {
	runs, pauses, goesOn := []byte("=== RUN   "+name+"\n"), "=== PAUSE "+name+"\n", "=== CONT  "+name+"\n"
	lines := slices.DeleteFunc(slices.Collect(bytes.Lines(text)), func(line []byte) bool {
		return bytes.HasSuffix(line, []byte(pauses)) || bytes.HasSuffix(line, []byte(goesOn))
	})
	return bytes.Replace(bytes.Join(lines, nil), runs, []byte(goesOn), 1)
}

// printPart puts the test's verdict in the place that package testing has given it.
func (s *supervisor) printPart(p part, text []byte) {
	if s.printed[p] {
		return
	}
	s.printed[p] = true
	v := s.verdict(p.key)
	var out bytes.Buffer
	for line := range bytes.Lines(text) {
		before, _, isVerdict := bytes.Cut(line, []byte(placeholder))
		if !isVerdict {
			out.Write(line)
			continue
		}
		s.concluded[p.key] = true
		unended := bytes.TrimRight(before, " ") // by the test, on standard output
		if len(unended) > 0 {
			fmt.Fprintf(&out, "%s\n", unended)
		}
		for line := range strings.Lines(strings.TrimSpace("gmp: "+v.summary+"\n"+v.body) + "\n") {
			if v.summary != "" {
				fmt.Fprintf(&out, "%s%s", before[len(unended):], line)
			}
		}
		if v.result.Verdict != "" && s.flags.Verbose == "test2json" {
			for _, pair := range v.result.attributes() {
				fmt.Fprintf(&out, "\x16=== ATTR  %s %s %s\n", p.name(), pair[0], pair[1])
			}
		}
	}
	_, err := os.Stdout.Write(out.Bytes())
	s.check(err)
}

package harness

import (
	"bytes"
	"maps"
	"os"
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
		case t.search == nil || len(t.search.Found) > 0 || t.search.Unrepeatable || t.search.FirstUse:
			if t.outcome.Verdict != trial.Skipped {
				return
			}
			s.settle(p.key, r, "skipped", "")
		default:
			s.pass(p.key, r, t.search)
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
	for p, text := range last.parts(true) {
		v := s.verdict(p.key)
		if v.shown == nil {
			s.printPart(p, text)
			continue
		}
		if shown[v.shown] == nil {
			shown[v.shown] = maps.Collect(v.shown.parts(true))
		}
		s.printPart(p, shown[v.shown][p])
		if second := (part{p.key, 2}); p.n == 1 && last.count(p.key) == 1 { // it was omitted, and so did not pause
			s.printPart(second, shown[v.shown][second])
		}
	}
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
		indent, _, isVerdict := bytes.Cut(line, []byte(placeholder))
		if !isVerdict {
			out.Write(line)
		} else if v.summary != "" {
			for line := range strings.Lines(strings.TrimSpace("gmp: "+v.summary+"\n"+v.body) + "\n") {
				out.Write(indent)
				out.WriteString(line)
			}
		}
	}
	_, err := os.Stdout.Write(out.Bytes())
	s.check(err)
}

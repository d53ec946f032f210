package view

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gmp/gmp/internal/observe/trace"
)

// hostile is the name of a task in the sample, which has an event of every kind.
const hostile = "</script><b>读者"

func sample() *trace.File {
	return must(trace.Read(bytes.NewReader(must(os.ReadFile("../trace/testdata/v1.trace")))))
}

func written(t testing.TB, write func(io.Writer) error) string {
	t.Helper()
	var out strings.Builder
	check(t, write(&out))
	return out.String()
}

func TestSummaryCountsOnlyItsWindow(t *testing.T) {
	for window, lines := range map[Window][]string{
		{}: {"7 events were dropped", "Migrations 2", "P1 3.2% 6.5% 1", hostile + " 7µs 14µs P0", "main.consume main.go:42 1 2µs"},
		{From: 10 * time.Microsecond, To: 14 * time.Microsecond}: {
			"5 events from 10µs to 14µs", "Utilisation 62.5%", "Tasks spawned 0", "Steals 1", "Hand-offs 0", "G1 8µs 6µs not yet"},
	} {
		text := strings.Join(strings.Fields(written(t, View{Trace: sample(), Window: window}.WriteSummary)), " ")
		for _, line := range lines {
			if !strings.Contains(text, line) {
				t.Errorf("%v: no %q in %s", window, line, text)
			}
		}
	}
}

func TestTraceCutShortIsShownWithAWarning(t *testing.T) {
	whole := must(os.ReadFile("../trace/testdata/v1.trace"))
	v := View{Trace: must(trace.Read(bytes.NewReader(whole[:len(whole)-20])))}
	for _, write := range []func(io.Writer) error{v.WritePage, v.WriteSummary} {
		if text := written(t, write); !strings.Contains(text, "Warning: the trace is cut short") || !strings.Contains(text, "Longest stalls") {
			t.Errorf("no warning, or no content, in %s", text)
		}
	}
}

func TestFitOffersAWindowThatFits(t *testing.T) {
	v := View{Trace: sample(), Window: Window{From: 5 * time.Microsecond}}
	shorter, fits := v.Fit(10)
	if want := (Window{v.Window.From, 14 * time.Microsecond}); fits || shorter != want {
		t.Fatalf("offered %v, want %v", shorter, want)
	}
	v.Window = shorter
	if _, fits := v.Fit(10); !fits {
		t.Error("that does not fit either")
	}
}

func TestPerfettoHasEachRunAndMark(t *testing.T) {
	type event struct {
		Ph, Name string
		Pid, Tid int
		Ts, Dur  float64
	}
	var file struct{ TraceEvents []event }
	text := written(t, View{Trace: sample()}.WritePerfetto)
	check(t, json.Unmarshal([]byte(text), &file))
	for _, want := range []event{
		{"X", "main", 1, firstProcessorTrack, 4, 15}, {"X", hostile, 1, firstProcessorTrack + 1, 11, 1}, {"X", "main", 2, firstMachineTrack, 19, 4},
		{"i", "steal", 1, firstProcessorTrack + 1, 10, 0}, {"i", "handoff", 1, firstProcessorTrack, 19, 0},
	} {
		if !slices.Contains(file.TraceEvents, want) {
			t.Errorf("no %+v in %s", want, text)
		}
	}
	processOf := map[int]int{}
	for _, e := range file.TraceEvents {
		tid := cmp.Or(e.Tid, e.Pid)
		if processOf[tid] = cmp.Or(processOf[tid], e.Pid); processOf[tid] != e.Pid {
			t.Errorf("%+v has the number of a thread of process %d", e, processOf[tid])
		}
	}
}

func TestNamesCannotSteerATerminal(t *testing.T) {
	if got, want := printable("a\x1b[2J\n\u202e\xff读"), `a\x1b[2J\n\u202e\xff读`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBothLanguagesSayEverything(t *testing.T) {
	texts := slices.Clone(sentences[:])
	for _, label := range labels {
		texts = append(texts, label)
	}
	fields := func(s string) []string {
		return slices.Compact(slices.Sorted(slices.Values(placeholder.FindAllString(s, -1))))
	}
	han := regexp.MustCompile(`\p{Han}`)
	for i, text := range texts {
		if text[English] == "" || !han.MatchString(text[Chinese]) || !slices.Equal(fields(text[English]), fields(text[Chinese])) {
			t.Errorf("text %d is %q", i, text)
		}
	}
}

// FuzzReplay gives every writer events in any order, five bytes to each.
func FuzzReplay(f *testing.F) {
	var seed []byte
	for e := range sample().Events {
		seed = append(seed, byte(e.Kind-1), byte(e.Proc+1), byte(e.Task), byte(e.Aux), e.Detail)
	}
	f.Add(seed)
	f.Add(slices.Concat(seed[50:], seed[:100], seed[75:]))
	f.Fuzz(func(t *testing.T, data []byte) {
		var out bytes.Buffer
		w := trace.NewWriter(&out, trace.Info{Procs: 2})
		for now := int64(0); len(data) >= 5; now, data = now+1, data[5:] {
			w.Events([]trace.Event{{
				Time: now, Kind: trace.Kind(data[0])%trace.Use + 1, Proc: int16(data[1]%4) - 1,
				Task: uint64(data[2] % 8), Arg: uint64(data[2] / 32), Aux: uint32(data[3] % 4), Detail: data[4] % 8,
			}})
		}
		check(t, w.Close())
		v := View{Trace: must(trace.Read(&out))}
		r := newReplay(v.Trace)
		r.play(v, inspector{t: t, r: r})
		for _, write := range []func(io.Writer) error{v.WritePage, v.WriteSummary, v.WriteStory} {
			check(t, write(io.Discard))
		}
		if text := written(t, v.WritePerfetto); !json.Valid([]byte(text)) {
			t.Error(text)
		}
	})
}

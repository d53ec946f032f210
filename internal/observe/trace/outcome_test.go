package trace

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

func TestOutcomeOfAnySizeSurvives(t *testing.T) {
	want := Outcome{
		Test: "TestTransfer", Verdict: "deadlock", At: 9, Cycle: []uint64{1, 2},
		Tasks:   []TaskAtEnd{{ID: 1, State: "blocked", Holds: []Hold{{Object: "a.mu"}}, WaitsFor: []uint64{2}}},
		Sources: map[string]map[int]string{"a.go": {7: "\ta.mu.Lock()"}},
	}
	bare, _ := json.Marshal(want)
	for _, size := range []int{len(bare), maxPayload - 1, maxPayload, maxPayload + 1, 3 * maxPayload} {
		want.Message = strings.Repeat("x", size-len(bare))
		var out bytes.Buffer
		w := NewWriter(&out, sampleInfo)
		w.Outcome(want)
		w.Close()
		if f := read(t, out.Bytes()); f.Outcome == nil || !reflect.DeepEqual(*f.Outcome, want) || f.CutShort {
			t.Errorf("one of %d bytes has changed", size)
		}
		if f := read(t, out.Bytes()[:out.Len()-frameHeader-1]); f.Outcome != nil || !f.CutShort {
			t.Errorf("part of one of %d bytes passes for the whole", size)
		}
	}
}

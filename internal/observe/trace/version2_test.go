package trace

import (
	"bytes"
	"os"
	"reflect"
	"slices"
	"testing"
)

// testdata/v2.trace holds all that version 2 adds. Like v1.trace, it must never change.
func TestVersion2Opens(t *testing.T) {
	events := []Event{
		{Time: 1, Kind: Unstall}, {Time: 2, Kind: Due, Arg: 7}, {Time: 3, Kind: Rename, Task: 1, Arg: 2},
		{Time: 4, Kind: Share, Aux: 2, Task: 1, Arg: 300}, {Time: 5, Kind: Cap, Aux: 2, Task: 3, Arg: 500_000},
		{Time: 6, Kind: Use, Aux: 2, Task: 10, Arg: 5},
	}
	at := Position{"bank.pay", "bank.go", 7}
	outcome := Outcome{
		Test: "TestPay", Verdict: "deadlock", Message: "stuck", Replay: "gmp test", At: 6, Cycle: []uint64{1},
		Tasks: []TaskAtEnd{{
			ID: 1, Function: "pay", Started: at, State: "blocked", Reason: "lock", Objects: []string{"mu"}, Stack: []Position{at},
			Holds: []Hold{{Object: "mu", Reading: true, Since: at}}, WaitsFor: []uint64{1},
		}},
		Story:    []Episode{{Time: 3, Task: 1, Kind: "pause", Reason: "lock", Object: "mu", Where: at, Next: 2, For: 9}},
		Messages: []Message{{From: "a", To: "b", Bytes: 8, Sent: 1, Arrived: 2}},
		Sources:  map[string]map[int]string{"bank.go": {7: "\tmu.Lock()"}},
	}
	var now bytes.Buffer
	w := NewWriter(&now, sampleInfo)
	w.Name(Name{LaterName, 2, "renamed"})
	w.Events(events)
	w.Outcome(outcome)
	w.Close()
	data, err := os.ReadFile("testdata/v2.trace")
	if err != nil {
		t.Fatal(err)
	}
	f := read(t, data)
	if !slices.Equal(slices.Collect(f.Events), events) || !reflect.DeepEqual(f.Outcome, &outcome) || f.Name(LaterName, 2) != "renamed" || f.Version != 2 {
		t.Errorf("read %+v", f)
	}
	if formatVersion == 2 && !bytes.Equal(now.Bytes(), data) {
		t.Error("the format has changed, and its version has not")
	}
}

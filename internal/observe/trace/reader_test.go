package trace

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

// sampleInfo, sampleNames and sampleEvents are what testdata/v1.trace holds. That
// file must never change: every later release has to open it.
var (
	sampleInfo = Info{
		Started: "2026-01-02T03:04:05Z", GoVersion: "go1.26.0", Engine: "fast", Policy: "runnext", Procs: 2,
		Reasons: []string{"none", "chan send", "chan receive"},
	}
	sampleNames = []Name{
		{GroupName, 0, "root"}, {GroupName, 1, "batch"}, {TaskName, 1, "main"}, {TaskName, 1025, "</script><b>读者"},
		{SiteName, 1, "main.consume /src/app/main.go:42"},
	}
	sampleEvents = []Event{
		{Time: 0, Proc: Outside, Kind: Sleep, Aux: 1},
		{Time: 1000, Proc: Outside, Kind: Spawn, Task: 1, Detail: Global},
		{Time: 2000, Proc: 0, Kind: Acquire},
		{Time: 3000, Proc: 0, Kind: Fetch, Arg: 1},
		{Time: 3000, Proc: 0, Kind: Move, Task: 1},
		{Time: 4000, Proc: 0, Kind: Run, Task: 1},
		{Time: 5000, Proc: 0, Kind: Spawn, Task: 1025, Arg: 1},
		{Time: 6000, Proc: 0, Kind: Spawn, Task: 1026, Arg: 1},
		{Time: 7000, Proc: 0, Kind: Spawn, Task: 1027, Arg: 1, Detail: Fresh},
		{Time: 8000, Proc: 1, Kind: Acquire, Aux: 1},
		{Time: 9000, Proc: 1, Kind: Spin, Aux: 1},
		{Time: 10000, Proc: 1, Kind: Steal, Task: 3, Arg: 1, Detail: FromQueue},
		{Time: 10000, Proc: 1, Kind: Move, Task: 1025},
		{Time: 11000, Proc: 1, Kind: Run, Task: 1025, Aux: 1},
		{Time: 12000, Proc: 1, Kind: Park, Task: 1025, Detail: 2, Aux: 1},
		{Time: 13000, Proc: 1, Kind: Sleep, Aux: 1},
		{Time: 14000, Proc: 0, Kind: Ready, Task: 1025, Arg: 1, Detail: Next},
		{Time: 15000, Proc: 0, Kind: Demote, Arg: 1},
		{Time: 15000, Proc: 0, Kind: Move, Task: 1025},
		{Time: 16000, Proc: 0, Kind: Spill, Arg: 1},
		{Time: 16000, Proc: 0, Kind: Move, Task: 1026, Detail: Global},
		{Time: 17000, Proc: 0, Kind: End, Task: 1027, Detail: 1},
		{Time: 18000, Proc: 0, Kind: Stall, Task: 1, Arg: 14000},
		{Time: 19000, Proc: 0, Kind: Handoff, Task: 1, Detail: Announced},
		{Time: 20000, Proc: 0, Kind: Acquire, Aux: 1},
		{Time: 21000, Proc: 0, Kind: Run, Task: 1025, Aux: 1},
		{Time: 22000, Proc: Outside, Kind: Return, Task: 1, Detail: Global},
		{Time: 23000, Proc: Outside, Kind: Retire},
		{Time: 24000, Proc: 0, Kind: Yield, Task: 1025},
		{Time: 25000, Proc: 0, Kind: Run, Task: 1025, Aux: 1},
		{Time: 26000, Proc: 0, Kind: Preempt, Task: 1025, Detail: Front},
		{Time: 27000, Proc: 0, Kind: Timer, Task: 2049, Aux: 1},
		{Time: 28000, Proc: 0, Kind: Network, Task: 2050, Aux: 1},
		{Time: 29000, Proc: Outside, Kind: Throttle, Aux: 1, Arg: 10_000_000},
		{Time: 30000, Proc: Outside, Kind: Resize, Arg: 1},
		{Time: 31000, Proc: 0, Kind: Lost, Arg: 7},
	}
)

func encode(events []Event) []byte {
	var out bytes.Buffer
	w := NewWriter(&out, sampleInfo)
	for _, name := range sampleNames {
		w.Name(name)
	}
	for proc := range int16(3) {
		w.Events(slices.DeleteFunc(slices.Clone(events), func(e Event) bool { return e.Proc != proc-1 }))
	}
	w.Close()
	return out.Bytes()
}

func read(t *testing.T, data []byte) *File {
	t.Helper()
	f, err := Read(iotest.HalfReader(bytes.NewReader(data)))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestVersion1Opens(t *testing.T) {
	data, err := os.ReadFile("testdata/v1.trace")
	if err != nil {
		t.Fatal(err)
	}
	f := read(t, data)
	if got := slices.Collect(f.Events); !slices.Equal(got, sampleEvents) {
		t.Errorf("events are\n%+v, want\n%+v", got, sampleEvents)
	}
	if !reflect.DeepEqual(f.Info, sampleInfo) || f.Len != len(sampleEvents) || f.Duration != 31000 || f.Dropped != 7 || f.CutShort {
		t.Errorf("read %+v", f)
	}
	for _, name := range sampleNames {
		if got := f.Name(name.Subject, name.ID); got != name.Text {
			t.Errorf("name %+v is read as %q", name, got)
		}
	}
}

func TestExtremeValuesSurviveAcrossFrames(t *testing.T) {
	var events []Event
	for i := range 2*eventsPerFrame + 1 {
		events = append(events, Event{
			Time: int64(i) << 40, Kind: Ready, Task: uint64(i%2) << 63, Arg: math.MaxUint64, Aux: math.MaxUint32, Detail: 255,
		})
	}
	if !slices.Equal(slices.Collect(read(t, encode(events)).Events), events) {
		t.Error("the events changed")
	}
}

func TestTraceCutAnywhereShowsWhatItHas(t *testing.T) {
	whole, had := encode(sampleEvents), -1
	for n := range len(whole) {
		f, err := Read(bytes.NewReader(whole[:n]))
		if had < 0 && errors.Is(err, errEmpty) {
			continue
		}
		if err != nil || !f.CutShort || f.Len < had {
			t.Fatalf("cut at byte %d: %+v, %v", n, f, err)
		}
		had = f.Len
	}
	if had != len(sampleEvents) {
		t.Errorf("with only its end mark cut, it has %d events of %d", had, len(sampleEvents))
	}
	if f := read(t, append(whole[:len(whole)-frameHeader], make([]byte, 4096)...)); !f.CutShort || f.Len != had {
		t.Errorf("with zeros for its end: %+v", f)
	}
}

func TestNoFlippedBitGoesUnnoticed(t *testing.T) {
	data := encode(sampleEvents)
	for bit := range 8 * len(data) {
		data[bit/8] ^= 1 << (bit % 8)
		if f, err := Read(bytes.NewReader(data)); err == nil && !f.CutShort {
			t.Errorf("bit %d of byte %d", bit%8, bit/8)
		}
		data[bit/8] ^= 1 << (bit % 8)
	}
}

func frame(kind byte, payload string) string {
	header := binary.LittleEndian.AppendUint32([]byte{kind}, uint32(len(payload)))
	return string(binary.LittleEndian.AppendUint32(header, crc32.ChecksumIEEE([]byte(payload)))) + payload
}

var opening = magic + "\x01" + frame(frameInfo, "{}")

func TestBadFileNamesTheCause(t *testing.T) {
	for _, c := range []struct {
		data  string
		class error
		cause string
	}{
		{"", errEmpty, "empty"},
		{"gmp tr", errEmpty, "before anything was recorded"},
		{"go 1.26 trace\x00\x00\x00", errForeign, "go tool trace"},
		{"\x1f\x8b\x08", errForeign, "compressed"},
		{`{"traceEvents":[]}`, errForeign, "Perfetto"},
		{"<!doctype html>", errForeign, "browser"},
		{"\x1b[2Jhello", errForeign, `"\x1b[2Jhello"`},
		{magic + "\x03", errVersion, "version 3"},
		{magic + "\x00", errCorrupt, "version is 0"},
		{magic + "\x01" + frame(frameEnd, ""), errCorrupt, "description comes first"},
		{magic + "\x01" + frame(frameInfo, `{"procs":99999}`), errCorrupt, "does not describe"},
		{opening + "E\xff\xff\xff\xff0000", errCorrupt, "at byte 22 claims to hold 4294967295"},
		{opening + frame(frameEvents, "\x00")[:frameHeader] + "x", errCorrupt, "checksum"},
		{opening + frame('?', ""), errCorrupt, "unknown type"},
		{opening + frame(frameName, "\x01"), errCorrupt, "malformed name"},
		{opening + frame(frameEvents, "\xfe\xff\x03"), errCorrupt, "impossible processor"},
		{opening + frame(frameEvents, "\x00\x63\x00\x00\x00\x00\x00"), errCorrupt, "malformed event"},
		{opening + frame(frameEvents, "\x00\x01\x00\x00"), errCorrupt, "malformed event"},
		{opening + frame(frameOutcome, `{"test":1}`), errCorrupt, "malformed outcome"},
		{opening + frame(frameOutcome, "{}") + frame(frameOutcome, "{}"), errCorrupt, "second outcome"},
		{opening + frame(frameOutcome, strings.Repeat(" ", maxPayload)) + frame(frameEnd, ""), errCorrupt, "middle of its outcome"},
		{opening + frame(frameEnd, "") + opening, errCorrupt, "after its end mark"},
	} {
		if _, err := Read(strings.NewReader(c.data)); !errors.Is(err, c.class) || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%q: got %v, want %q and %q", c.data, err, c.class, c.cause)
		}
	}
	if _, err := Read(io.MultiReader(strings.NewReader(opening), iotest.ErrReader(os.ErrPermission))); err != os.ErrPermission {
		t.Errorf("a failing reader gives %v", err)
	}
}

// FuzzRead also wraps its input in frames, since it would seldom hit on a checksum.
func FuzzRead(f *testing.F) {
	f.Add(string(encode(sampleEvents)), "\x00\x01\x00\x02\x02\x00\x00")
	f.Add(`{"procs":2}`, "\x01\x01name")
	f.Fuzz(func(t *testing.T, a, b string) {
		for _, data := range []string{
			a, opening + b,
			magic + "\x01" + frame(frameInfo, a) + frame(frameName, b),
			opening + frame(frameOutcome, a),
			opening + frame(frameEvents, b) + frame(frameEvents, a),
			opening + frame(frameEvents, b) + frame(frameEvents, b),
		} {
			file, err := Read(strings.NewReader(data))
			if err != nil {
				if !slices.ContainsFunc([]error{errEmpty, errForeign, errVersion, errCorrupt}, func(e error) bool { return errors.Is(err, e) }) {
					t.Fatalf("an error of no class: %v", err)
				}
				continue
			}
			n, now := 0, int64(0)
			for e := range file.Events {
				if e.Time < now || !e.Kind.valid() {
					t.Fatalf("%+v follows time %d", e, now)
				}
				n, now = n+1, e.Time
			}
			if n != file.Len || now != file.Duration {
				t.Fatalf("%d events until %d, but the file says %d until %d", n, now, file.Len, file.Duration)
			}
		}
	})
}

func TestFullBufferCountsWhatItDrops(t *testing.T) {
	r := NewRecorder(func() int64 { return 5 })
	b := r.NewBuffer(1, 8)
	for range 11 {
		b.Add(Event{Kind: Yield})
	}
	if got := b.Take(nil); len(got) != 9 || got[8] != (Event{Time: 5, Proc: 1, Kind: Lost, Arg: 3}) || len(r.Filling) != 1 {
		t.Errorf("took %+v", got)
	}
	if b.Add(Event{Kind: Yield}); len(b.Take(nil)) != 1 {
		t.Error("it does not start afresh")
	}
}

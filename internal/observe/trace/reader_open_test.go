package trace

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// smallFrames returns a trace that is longer than the cache, with one event to a
// frame and no end mark. Its processors tie often, and one is idle for most of it.
func smallFrames() (data []byte, events []Event) {
	var out bytes.Buffer
	w := NewWriter(&out, sampleInfo)
	const n = cachedPages * pageSize / 16
	for i := range n {
		e := Event{Time: int64(i / 4), Proc: int16(i*3%7 - 1), Kind: Yield, Task: uint64(i)}
		if i == 0 || i == n-1 {
			e.Proc = MaxProcs - 1
		}
		events = append(events, e)
		w.Events(events[i:])
	}
	w.Flush()
	return out.Bytes(), events
}

func onDisk(t *testing.T, data []byte) *os.File {
	file, err := os.Create(filepath.Join(t.TempDir(), "trace"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { file.Close() })
	if _, err := file.WriteAt(data, 0); err != nil {
		t.Fatal(err)
	}
	return file
}

func piped(t *testing.T, data []byte) *os.File {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	go func() {
		w.Write(data)
		w.Close()
	}()
	return r
}

func open(t *testing.T, in *os.File) *File {
	t.Helper()
	f, err := Open(in)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { f.Close() })
	return f
}

func TestSmallFramesAndZerosOpenFromAnywhere(t *testing.T) {
	data, events := smallFrames()
	data = append(data, make([]byte, 200_000)...)
	midway := onDisk(t, append([]byte("skip"), data...))
	midway.Seek(4, io.SeekStart)
	temp := t.TempDir()
	for _, c := range []struct {
		what, temp string
		in         *os.File
	}{
		{"a file", temp, onDisk(t, data)},
		{"the rest of a file", temp, midway},
		{"a pipe", temp, piped(t, data)},
		{"a pipe, with nowhere to copy it", filepath.Join(temp, "missing"), piped(t, data)},
	} {
		t.Setenv("TMPDIR", c.temp)
		f := open(t, c.in)
		if got := slices.Collect(f.Events); !slices.Equal(got, events) || !f.CutShort || f.Err() != nil {
			t.Errorf("%s gives %d events of %d, or other ones, and %v", c.what, len(got), len(events), f.Err())
		}
		f.Close()
		if left, _ := os.ReadDir(temp); len(left) > 0 {
			t.Errorf("%s leaves %v behind", c.what, left)
		}
	}
}

func TestTraceThatGrowsIsShownAsItWasOpened(t *testing.T) {
	whole := encode(sampleEvents)
	part := whole[:len(whole)-20]
	in := onDisk(t, part)
	f := open(t, in)
	in.WriteAt(whole, 0)
	if got := slices.Collect(f.Events); !slices.Equal(got, slices.Collect(read(t, part).Events)) || f.Err() != nil {
		t.Errorf("got %d events of %d, and %v", len(got), f.Len, f.Err())
	}
}

func TestWriterThatOvertakesTheReaderIsNotCorruption(t *testing.T) {
	whole := encode(sampleEvents)
	for n := bytes.IndexByte(whole, '}') + 1; n < len(whole)-2*frameHeader; n++ {
		seen := slices.Concat(whole[:n], make([]byte, frameHeader), whole[n+frameHeader:])
		f := newFile(cachedPages)
		f.source.backing = bytes.NewReader(whole)
		if _, err := f.load(bytes.NewReader(seen)); err != nil || !f.CutShort {
			t.Fatalf("overtaken at byte %d: %v", n, err)
		}
	}
}

func TestCorruptFileOnDiskIsRefused(t *testing.T) {
	in := onDisk(t, []byte(opening+frame(frameEvents, "\x00")[:frameHeader]+"x"))
	if _, err := Open(in); err == nil || !strings.Contains(err.Error(), "byte 22 fails its checksum") {
		t.Errorf("got %v", err)
	}
}

func TestTraceOverwrittenWhileOpenIsAnError(t *testing.T) {
	whole := encode(sampleEvents)
	in := onDisk(t, whole)
	f := open(t, in)
	in.Truncate(int64(len(whole) - 20))
	if got := slices.Collect(f.Events); f.Err() != errChanged {
		t.Errorf("got %d events of %d, and %v", len(got), f.Len, f.Err())
	}
}

package scenario

import (
	"bytes"
	"io"
	"slices"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/gmp/gmp"
)

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestCheckpointWriterSplitsLargeWrites(t *testing.T) {
	for size, want := range map[int][]int{0: {0}, 4096: {4096}, 8193: {4096, 4096, 1}} {
		data := bytes.Repeat([]byte("abc"), size)[:size]
		var pieces []int
		var got bytes.Buffer
		n, err := gmp.CheckpointWriter(writerFunc(func(p []byte) (int, error) {
			pieces = append(pieces, len(p))
			return got.Write(p)
		})).Write(data)
		if n != size || err != nil || !slices.Equal(pieces, want) || !bytes.Equal(got.Bytes(), data) {
			t.Errorf("%d bytes: wrote %d in pieces of %v, with error %v", size, n, pieces, err)
		}
	}
}

func TestCheckpointWriterSaysHowFarItGot(t *testing.T) {
	for cause, want := range map[error]error{errExploded: errExploded, nil: io.ErrShortWrite} {
		room := 5000
		n, err := gmp.CheckpointWriter(writerFunc(func(p []byte) (int, error) {
			if len(p) > room {
				return room, cause
			}
			room -= len(p)
			return len(p), nil
		})).Write(make([]byte, 10_000))
		if n != 5000 || err != want {
			t.Errorf("got %d, %v, want 5000, %v", n, err, want)
		}
	}
}

func TestCheckpointReaderReadsInPieces(t *testing.T) {
	data := bytes.Repeat([]byte("abc"), 1500)
	wantErr(t, iotest.TestReader(gmp.CheckpointReader(bytes.NewReader(data)), data), nil)
	if n, _ := gmp.CheckpointReader(bytes.NewReader(data)).Read(make([]byte, 10_000)); n != 4096 {
		t.Errorf("read %d bytes at once", n)
	}
}

func TestCheckpointReaderAndWriterLetOthersRun(t *testing.T) {
	rt := newRuntime(t, gmp.Config{Procs: 1})
	var otherRan atomic.Bool
	endless := func(p []byte) (int, error) {
		if otherRan.Load() {
			return 0, io.EOF
		}
		return len(p), nil
	}
	zeros := readerFunc(func(p []byte) (int, error) { return len(p), nil })
	for _, transfer := range []func(){
		func() { io.Copy(io.Discard, gmp.CheckpointReader(readerFunc(endless))) },
		func() { io.Copy(gmp.CheckpointWriter(writerFunc(endless)), zeros) },
	} {
		otherRan.Store(false)
		run(t, rt, func() {
			gmp.Go(func() { otherRan.Store(true) })
			transfer()
		})
	}
}

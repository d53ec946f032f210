package trace

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
)

// MaxProcs is the most processors that a runtime can have.
const MaxProcs = 4096

// A File is a trace that has been checked from end to end. Its events are decoded
// again each time that they are wanted. It is for one goroutine at a time.
type File struct {
	Version int // of its format
	Info    Info
	// Len is the number of events, and Duration is the time of the last.
	Len      int
	Duration int64
	// Dropped is the sum of the Lost events.
	Dropped uint64
	// CutShort reports that the file has no end mark: its program crashed,
	// exited without stopping the trace, or is still running.
	CutShort bool
	// Outcome is nil unless the trace is of a test, and has all of it.
	Outcome *Outcome

	source  pager // the trace's bytes
	index   frameIndex
	names   *Table
	pieces  []byte // of the Outcome, until its last
	changed error  // source no longer holds what was checked
}

// Read reads a whole trace into memory. One that merely stops early is not an
// error. The File has no more need of r, cannot fail, and need not be closed.
func Read(r io.Reader) (*File, error) {
	f := newFile(allPages)
	return f.load(f.copying(r))
}

// Open is Read for a trace of any length: its memory grows only with the number
// of processors. in must stay open until the File is closed. If it cannot be read
// twice, as with a pipe, it is copied to a temporary file.
func Open(in *os.File) (*File, error) {
	f := newFile(cachedPages)
	info, statErr := in.Stat()
	start, seekErr := in.Seek(0, io.SeekCurrent)
	if statErr != nil || seekErr != nil || !info.Mode().IsRegular() {
		return f.load(f.copying(in))
	}
	f.source.backing = io.NewSectionReader(in, start, math.MaxInt64-start)
	return f.load(in)
}

func newFile(cached int64) *File {
	return &File{source: pager{limit: cached}, index: frameIndex{chunks: newTable(cached)}, names: newTable(cached)}
}

// copying returns r, as a reader that fills f.source.
func (f *File) copying(r io.Reader) io.Reader { return io.TeeReader(r, &cursor{pager: &f.source}) }

// Err returns what has kept Events or Name from giving all that the trace holds.
func (f *File) Err() error {
	return cmp.Or(f.source.err, f.index.chunks.Err(), f.names.Err(), f.changed)
}

// Close removes the temporary files.
func (f *File) Close() error {
	return errors.Join(f.source.close(), f.index.chunks.Close(), f.names.Close())
}

// Name returns the last name that the file gives to something, or "". It can
// hold any bytes.
func (f *File) Name(subject Subject, id uint64) string {
	return string(f.names.Get(nameKey(subject, id)))
}

// firstName is not in files.
const firstName Subject = 255

// FirstName returns the first name of a task that a version 1 file names more than once, or "".
// Such a file does not say when the name changed.
func (f *File) FirstName(task uint64) string {
	if f.Version > 1 {
		return ""
	}
	return f.Name(firstName, task)
}

func (f *File) keepFirstName(task uint64, next []byte) {
	if old := f.Name(TaskName, task); old != "" && old != string(next) && f.FirstName(task) == "" {
		f.names.Put(nameKey(firstName, task), []byte(old))
	}
}

func nameKey(subject Subject, id uint64) []byte {
	key := make([]byte, 9)
	key[0] = byte(subject)
	binary.BigEndian.PutUint64(key[1:], id)
	return key
}

func (f *File) load(r io.Reader) (*File, error) {
	scanErr := f.scan(bufio.NewReaderSize(r, 1<<16))
	if err := cmp.Or(f.Err(), scanErr); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

const firstFrame = int64(len(magic) + 1)

// scan checks every frame, and notes the names and where the events are.
func (f *File) scan(in *bufio.Reader) error {
	if err := f.readHeader(in); err != nil {
		return err
	}
	var frame rawFrame
	for offset := firstFrame; ; {
		err := frame.read(in)
		if err == nil && frame.blank() && onlyZeros(in) { // room to grow, or what a power cut leaves
			err = errNoMoreFrames
		}
		if err == nil {
			err = f.add(frame, offset)
		}
		if err != nil {
			return f.stopAt(frame, offset, err)
		}
		offset += int64(len(frame))
		if frame.kind() == frameEnd {
			if _, err := in.Peek(1); err == nil {
				return fmt.Errorf("%w: it goes on after its end mark, at byte %d", errCorrupt, offset)
			}
			return nil
		}
	}
}

// stopAt decides whether a frame that cannot be used spoils the trace, or just ends it.
func (f *File) stopAt(frame rawFrame, offset int64, err error) error {
	damage, damaged := errors.AsType[corruption](err)
	switch {
	case damaged && !f.beingWritten(frame, offset):
		return fmt.Errorf("%w: the frame at byte %d %s", errCorrupt, offset, damage)
	case !damaged && err != errNoMoreFrames:
		return err
	case offset == firstFrame:
		return errNoContent
	}
	f.CutShort = true
	return nil
}

// beingWritten reports whether frame has changed since it was read. A program that
// is filling in its file's zeros can overtake the reader, who then sees some of each.
func (f *File) beingWritten(frame rawFrame, offset int64) bool {
	now := make([]byte, len(frame))
	_, err := io.ReadFull(&cursor{&f.source, offset}, now)
	return err == nil && !bytes.Equal(now, frame)
}

func (f *File) add(frame rawFrame, offset int64) error {
	if (offset == firstFrame) != (frame.kind() == frameInfo) {
		return corruption("is out of place: the description comes first, and once")
	}
	switch frame.kind() {
	case frameInfo:
		if json.Unmarshal(frame.payload(), &f.Info) != nil || f.Info.Procs < 0 || f.Info.Procs > MaxProcs {
			return corruption("does not describe a runtime")
		}
	case frameName:
		return f.addName(frame.payload())
	case frameEvents:
		return f.addEvents(frame, offset)
	case frameOutcome:
		return f.addOutcome(frame.payload())
	case frameEnd:
		if f.pieces != nil {
			return corruption("ends the trace in the middle of its outcome")
		}
	default:
		return corruption(fmt.Sprintf("has the unknown type %q", frame.kind()))
	}
	return nil
}

func (f *File) addName(payload []byte) error {
	if len(payload) > 0 {
		id, n := binary.Uvarint(payload[1:])
		if n > 0 && len(payload)-1-n <= maxName {
			if f.Version == 1 && Subject(payload[0]) == TaskName {
				f.keepFirstName(id, payload[1+n:])
			}
			f.names.Put(nameKey(Subject(payload[0]), id), payload[1+n:])
			return nil
		}
	}
	return corruption("holds a malformed name")
}

func (f *File) addOutcome(piece []byte) error {
	if f.Outcome != nil {
		return corruption("holds a second outcome")
	}
	f.pieces = append(f.pieces, piece...)
	if len(piece) == maxPayload {
		return nil
	}
	outcome := new(Outcome)
	if json.Unmarshal(f.pieces, outcome) != nil {
		return corruption("holds a malformed outcome")
	}
	f.Outcome, f.pieces = outcome, nil
	return nil
}

// addEvents decodes the frame, so that a corrupt trace is refused before any of it is shown.
func (f *File) addEvents(frame rawFrame, offset int64) error {
	d, err := frame.events()
	if err != nil || len(d.rest) == 0 {
		return err
	}
	for ; len(d.rest) > 0; f.Len++ {
		if !d.next() {
			return corruption("holds a malformed event")
		}
		f.Duration = max(f.Duration, d.event.Time)
		if d.event.Kind == Lost {
			f.Dropped += d.event.Arg
		}
	}
	f.index.add(d.event.Proc, offset)
	return nil
}

package trace

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
)

// MaxProcs is the most processors that a runtime can have.
const MaxProcs = 4096

// A File is a trace that has been read and checked. Its events stay encoded,
// which takes about a quarter of the memory.
type File struct {
	Info Info
	// Len is the number of events, and Duration is the time of the last.
	Len      int
	Duration int64
	// Dropped is the sum of the Lost events.
	Dropped uint64
	// CutShort reports that the file has no end mark: its program crashed,
	// exited without stopping the trace, or is still running.
	CutShort bool

	names  map[nameKey]string
	frames []eventFrame // in file order
}

type nameKey struct {
	subject Subject
	id      uint64
}

// Name returns the last name that the file gives to something, or "". It can
// hold any bytes.
func (f *File) Name(subject Subject, id uint64) string { return f.names[nameKey{subject, id}] }

// Read reads a whole file. One that merely stops early is not an error.
func Read(r io.Reader) (*File, error) {
	in := bufio.NewReaderSize(r, 1<<16)
	if err := readHeader(in); err != nil {
		return nil, err
	}
	f := &File{names: map[nameKey]string{}}
	const first = int64(len(magic) + 1)
	for offset := first; ; {
		kind, payload, err := readFrame(in)
		if err == nil {
			err = f.add(kind, payload, offset == first)
		}
		if damage, ok := errors.AsType[corruption](err); ok {
			return nil, fmt.Errorf("%w: the frame at byte %d %s", errCorrupt, offset, damage)
		}
		switch {
		case err == errNoMoreFrames && offset == first:
			return nil, errNoContent
		case err == errNoMoreFrames:
			f.CutShort = true
			return f, nil
		case err != nil:
			return nil, err
		}
		offset += int64(frameHeader + len(payload))
		if kind == frameEnd {
			if _, err := in.ReadByte(); err == nil {
				return nil, fmt.Errorf("%w: it goes on after its end mark, at byte %d", errCorrupt, offset)
			}
			return f, nil
		}
	}
}

// A corruption is what is wrong with a frame, as the end of a sentence about it.
type corruption string

func (c corruption) Error() string { return string(c) }

var errNoMoreFrames = errors.New("no more whole frames")

func readFrame(in *bufio.Reader) (kind byte, payload []byte, err error) {
	var header [frameHeader]byte
	if err := readAll(in, header[:]); err != nil {
		return 0, nil, err
	}
	if header == [frameHeader]byte{} && onlyZeros(in) { // what a file system can leave after a power cut
		return 0, nil, errNoMoreFrames
	}
	size := binary.LittleEndian.Uint32(header[1:])
	if size > maxPayload {
		return 0, nil, corruption(fmt.Sprintf("claims to hold %d bytes", size))
	}
	payload = make([]byte, size)
	if err := readAll(in, payload); err != nil {
		return 0, nil, err
	}
	if crc32.ChecksumIEEE(payload) != binary.LittleEndian.Uint32(header[5:]) {
		return 0, nil, corruption("fails its checksum")
	}
	return header[0], payload, nil
}

func readAll(in io.Reader, b []byte) error {
	_, err := io.ReadFull(in, b)
	if err == io.EOF || err == io.ErrUnexpectedEOF {
		return errNoMoreFrames
	}
	return err
}

func onlyZeros(in io.ByteReader) bool {
	for {
		if b, err := in.ReadByte(); err != nil || b != 0 {
			return err == io.EOF
		}
	}
}

func (f *File) add(kind byte, payload []byte, first bool) error {
	if first != (kind == frameInfo) {
		return corruption("is out of place: the description comes first, and once")
	}
	switch kind {
	case frameInfo:
		if json.Unmarshal(payload, &f.Info) != nil || f.Info.Procs < 0 || f.Info.Procs > MaxProcs {
			return corruption("does not describe a runtime")
		}
	case frameName:
		return f.addName(payload)
	case frameEvents:
		return f.addEvents(payload)
	case frameEnd:
	default:
		return corruption(fmt.Sprintf("has the unknown type %q", kind))
	}
	return nil
}

func (f *File) addName(payload []byte) error {
	if len(payload) > 0 {
		id, n := binary.Uvarint(payload[1:])
		if n > 0 && len(payload)-1-n <= maxName {
			f.names[nameKey{Subject(payload[0]), id}] = string(payload[1+n:])
			return nil
		}
	}
	return corruption("holds a malformed name")
}

// addEvents decodes the frame once, so that Events cannot fail.
func (f *File) addEvents(payload []byte) error {
	proc, n := binary.Varint(payload)
	if n <= 0 || proc < Outside || proc >= MaxProcs {
		return corruption("names an impossible processor")
	}
	frame := eventFrame{proc: int16(proc), index: len(f.frames), data: payload[n:]}
	for d := frame.decoder(); len(d.rest) > 0; f.Len++ {
		if !d.next() {
			return corruption("holds a malformed event")
		}
		f.Duration = max(f.Duration, d.event.Time)
		if d.event.Kind == Lost {
			f.Dropped += d.event.Arg
		}
	}
	if len(frame.data) > 0 {
		f.frames = append(f.frames, frame)
	}
	return nil
}

package trace

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
)

// A corruption is what is wrong with a frame, as the end of a sentence about it.
type corruption string

func (c corruption) Error() string { return string(c) }

var errNoMoreFrames = errors.New("no more whole frames")

// A rawFrame is a header and its payload.
type rawFrame []byte

func (f rawFrame) kind() byte      { return f[0] }
func (f rawFrame) payload() []byte { return f[frameHeader:] }

// blank reports whether f is all zeros, which pass for an empty frame of no type.
func (f rawFrame) blank() bool { return [frameHeader]byte(f) == [frameHeader]byte{} }

// read replaces f with the next frame or, if that is corrupt, with what it read of it.
func (f *rawFrame) read(in io.Reader) error {
	*f = (*f)[:0]
	if err := f.extend(in, frameHeader); err != nil {
		return err
	}
	size := binary.LittleEndian.Uint32((*f)[1:])
	if size > maxPayload {
		return corruption(fmt.Sprintf("claims to hold %d bytes", size))
	}
	if err := f.extend(in, int(size)); err != nil {
		return err
	}
	if crc32.ChecksumIEEE(f.payload()) != binary.LittleEndian.Uint32((*f)[5:]) {
		return corruption("fails its checksum")
	}
	return nil
}

func (f *rawFrame) extend(in io.Reader, n int) error {
	had := len(*f)
	*f = slices.Grow(*f, n)[:had+n]
	_, err := io.ReadFull(in, (*f)[had:])
	if err == io.EOF || err == io.ErrUnexpectedEOF {
		return errNoMoreFrames
	}
	return err
}

// events returns a decoder for a frame of events.
func (f rawFrame) events() (decoder, error) {
	proc, n := binary.Varint(f.payload())
	if n <= 0 || proc < Outside || proc >= MaxProcs {
		return decoder{}, corruption("names an impossible processor")
	}
	return decoder{event: Event{Proc: int16(proc)}, rest: f.payload()[n:]}, nil
}

func onlyZeros(in *bufio.Reader) bool {
	for {
		b, err := in.Peek(in.Size())
		if bytes.Count(b, []byte{0}) != len(b) {
			return false
		}
		if err != nil {
			return err == io.EOF
		}
		in.Discard(len(b))
	}
}

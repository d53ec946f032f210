package trace

import (
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"io"
	"slices"
)

// A Writer encodes a trace file. Nothing reaches w until Flush.
type Writer struct {
	w   io.Writer
	buf []byte
	err error
}

// NewWriter begins a file.
func NewWriter(w io.Writer, info Info) *Writer {
	tw := &Writer{w: w, buf: append([]byte(magic), formatVersion)}
	text, _ := json.Marshal(info) // strings and numbers cannot fail
	tw.frame(frameInfo, func(b []byte) []byte { return append(b, text...) })
	return tw
}

func (w *Writer) frame(kind byte, appendPayload func([]byte) []byte) {
	start := len(w.buf)
	w.buf = appendPayload(append(w.buf, kind, 0, 0, 0, 0, 0, 0, 0, 0))
	payload := w.buf[start+frameHeader:]
	binary.LittleEndian.PutUint32(w.buf[start+1:], uint32(len(payload)))
	binary.LittleEndian.PutUint32(w.buf[start+5:], crc32.ChecksumIEEE(payload))
}

// Name adds a name, cut to a kibibyte.
func (w *Writer) Name(n Name) {
	w.frame(frameName, func(b []byte) []byte {
		b = binary.AppendUvarint(append(b, byte(n.Subject)), n.ID)
		return append(b, n.Text[:min(len(n.Text), maxName)]...)
	})
}

// Events adds events that all have the same Proc.
func (w *Writer) Events(events []Event) {
	for chunk := range slices.Chunk(events, eventsPerFrame) {
		w.frame(frameEvents, func(b []byte) []byte {
			b = binary.AppendVarint(b, int64(chunk[0].Proc))
			var time int64
			var task uint64
			for i := range chunk {
				e := &chunk[i]
				b = binary.AppendVarint(append(b, byte(e.Kind), e.Detail), e.Time-time)
				b = binary.AppendVarint(b, int64(e.Task-task))
				b = binary.AppendUvarint(binary.AppendUvarint(b, e.Arg), uint64(e.Aux))
				time, task = e.Time, e.Task
			}
			return b
		})
	}
}

// Outcome adds how a test ended. A trace has at most one.
func (w *Writer) Outcome(o Outcome) {
	text, _ := json.Marshal(o) // strings and numbers cannot fail
	for full := true; full; {
		piece := text[:min(len(text), maxPayload)]
		w.frame(frameOutcome, func(b []byte) []byte { return append(b, piece...) })
		text, full = text[len(piece):], len(piece) == maxPayload
	}
}

// Flush returns the first error that w has given. After one, it writes no more.
func (w *Writer) Flush() error {
	if w.err == nil && len(w.buf) > 0 {
		_, w.err = w.w.Write(w.buf)
	}
	w.buf = w.buf[:0]
	return w.err
}

// Close marks the file as whole, and flushes it.
func (w *Writer) Close() error {
	w.frame(frameEnd, func(b []byte) []byte { return b })
	return w.Flush()
}

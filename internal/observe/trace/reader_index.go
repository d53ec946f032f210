package trace

import "encoding/binary"

// A frameIndex says where each processor's event frames are, so that it can be
// followed without reading the others'. An offset is stored as a varint difference
// from the one before, which is one byte between small frames.
type frameIndex struct {
	trails []trail // by processor, from Outside
	chunks *Table
}

// A trail is one processor's part of the index: chunks in the table, and then tail.
type trail struct {
	chunks uint64
	tail   []byte
	last   int64
}

const chunkSize = 256

func chunkKey(proc int16, chunk uint64) []byte {
	key := make([]byte, 10)
	binary.BigEndian.PutUint16(key, uint16(proc))
	binary.BigEndian.PutUint64(key[2:], chunk)
	return key
}

func (x *frameIndex) add(proc int16, offset int64) {
	for len(x.trails) <= int(proc-Outside) {
		x.trails = append(x.trails, trail{})
	}
	t := &x.trails[proc-Outside]
	t.tail, t.last = binary.AppendUvarint(t.tail, uint64(offset-t.last)), offset
	if len(t.tail) >= chunkSize {
		x.chunks.Put(chunkKey(proc, t.chunks), t.tail)
		t.chunks, t.tail = t.chunks+1, t.tail[:0]
	}
}

// A bookmark is a place in one processor's trail. It starts before the first frame.
type bookmark struct {
	proc      int16
	offset    int64 // of the current frame
	nextChunk uint64
	rest      []byte
}

// advance moves b to the next frame, and reports whether there is one.
func (x *frameIndex) advance(b *bookmark) bool {
	if t := &x.trails[b.proc-Outside]; len(b.rest) == 0 && b.nextChunk <= t.chunks {
		b.rest = t.tail
		if b.nextChunk < t.chunks {
			b.rest = append([]byte(nil), x.chunks.Get(chunkKey(b.proc, b.nextChunk))...)
		}
		b.nextChunk++
	}
	distance, n := binary.Uvarint(b.rest)
	b.offset, b.rest = b.offset+int64(distance), b.rest[n:]
	return n > 0
}

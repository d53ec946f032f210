//go:build countwrites

package sharing

import (
	"sync/atomic"
	"unsafe"
)

const (
	lineSize = 64
	leafBits = 14 // a leaf covers 1 MiB
	nodeBits = 14
	rootSize = 1 << 48 / lineSize >> (leafBits + nodeBits)
)

// A shadow has a record for every cache line of the address space. Finding one takes no lock
// and no hashing, since a counter that slowed the scheduler much would change what it does.
type shadow [rootSize]atomic.Pointer[[1 << nodeBits]atomic.Pointer[[1 << leafBits]line]]

type line struct {
	kind atomic.Uint32
	last atomic.Int32 // 1 + the index of its last writer, or 0
}

func (s *shadow) at(address uintptr) *line {
	n := uint64(address / lineSize)
	return &ensure(&ensure(&s[n>>(leafBits+nodeBits)])[n>>leafBits%(1<<nodeBits)])[n%(1<<leafBits)]
}

func ensure[T any](p *atomic.Pointer[T]) *T {
	if p.Load() == nil {
		p.CompareAndSwap(nil, new(T))
	}
	return p.Load()
}

// mark gives a kind to every line that size bytes from start touch.
func (s *shadow) mark(start, size uintptr, kind Kind) {
	for address := lineOf(start); address < start+size; address += lineSize {
		s.at(address).kind.Store(uint32(kind))
	}
}

func lineOf(address uintptr) uintptr { return address &^ (lineSize - 1) }

// take makes writer the line's last, and reports whether another was.
func (l *line) take(writer int) (moved bool) {
	id := int32(writer + 1)
	return l.last.Load() != id && l.last.Swap(id) != 0
}

var landmark byte

// isPackageVariable needs no list of them. They are all in the executable's image, which is
// far smaller than its distance from the heap.
func isPackageVariable(address uintptr) bool {
	const reach = 64 << 20
	return address-uintptr(unsafe.Pointer(&landmark))+reach < 2*reach
}

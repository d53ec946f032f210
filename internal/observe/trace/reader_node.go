package trace

import (
	"bytes"
	"encoding/binary"
)

// A node is a page of a Table. It starts with 16-bit numbers: how many entries it
// has, how many bytes their records take, and where each record is, in order of key.
// Records fill it from the end: the lengths of a key and a value, and then both.
type node [pageSize]byte

const (
	countAt, usedAt = 0, 2
	nodeHeader      = 4
	recordHeader    = 4
)

// An entry takes less than a third of a node, so either half of a split fits in one.
type entry struct{ key, value []byte }

func (e entry) size() int { return 2 + recordHeader + len(e.key) + len(e.value) }

func (n *node) number(at int) int       { return int(binary.LittleEndian.Uint16(n[at:])) }
func (n *node) setNumber(at, value int) { binary.LittleEndian.PutUint16(n[at:], uint16(value)) }

func slotAt(i int) int { return nodeHeader + 2*i }

func (n *node) len() int  { return n.number(countAt) }
func (n *node) room() int { return pageSize - n.number(usedAt) - slotAt(n.len()) }

func (n *node) entry(i int) entry {
	record := n.number(slotAt(i))
	key := record + recordHeader
	value := key + n.number(record)
	return entry{n[key:value], n[value : value+n.number(record+2)]}
}

func (n *node) entries() []entry {
	all := make([]entry, n.len(), n.len()+1)
	for i := range all {
		all[i] = n.entry(i)
	}
	return all
}

// search returns where key is, or would go.
func (n *node) search(key []byte) (i int, found bool) {
	for end := n.len(); i < end; {
		middle := (i + end) / 2
		switch bytes.Compare(n.entry(middle).key, key) {
		case 0:
			return middle, true
		case -1:
			i = middle + 1
		default:
			end = middle
		}
	}
	return i, false
}

// insert needs room for e.
func (n *node) insert(i int, e entry) {
	used := n.number(usedAt) + recordHeader + len(e.key) + len(e.value)
	record := pageSize - used
	n.setNumber(record, len(e.key))
	n.setNumber(record+2, len(e.value))
	copy(n[record+recordHeader:], e.key)
	copy(n[record+recordHeader+len(e.key):], e.value)
	copy(n[slotAt(i+1):], n[slotAt(i):slotAt(n.len())])
	n.setNumber(slotAt(i), record)
	n.setNumber(countAt, n.len()+1)
	n.setNumber(usedAt, used)
}

// remove leaves the record's bytes taken until the next fill.
func (n *node) remove(i int) {
	copy(n[slotAt(i):], n[slotAt(i+1):slotAt(n.len())])
	n.setNumber(countAt, n.len()-1)
}

// fill replaces n's entries with some that are not in it.
func (n *node) fill(entries []entry) {
	clear(n[:nodeHeader])
	for i, e := range entries {
		n.insert(i, e)
	}
}

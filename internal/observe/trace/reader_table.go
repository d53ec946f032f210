package trace

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// MaxKey is the length of a Table's longest key. A value can be as long as a name.
const MaxKey = 128

// A Table is a map for what grows with the length of a trace. It takes about
// a mebibyte of memory at most, and keeps the rest in a temporary file.
//
// It is a B+ tree, since IDs, and most names, are used in nearly sorted order, so
// the pages that are needed are seldom on disk.
type Table struct {
	pager  pager
	pages  int64
	root   int64
	height int // 0 while the root is a leaf
}

// NewTable returns an empty table, which must be closed.
func NewTable() *Table { return newTable(cachedPages) }

func newTable(cached int64) *Table { return &Table{pager: pager{limit: cached}, pages: 1} }

// Err returns the first failure of the temporary file. After one, the table seems empty.
func (t *Table) Err() error { return t.pager.err }

// Close removes the temporary file.
func (t *Table) Close() error { return t.pager.close() }

// node returns nil after a failure.
func (t *Table) node(number int64) *node {
	pg := t.pager.load(number)
	if t.Err() != nil {
		return nil
	}
	return (*node)(pg.data)
}

// Get returns key's value, which is valid until t is next used, or nil.
func (t *Table) Get(key []byte) []byte {
	n := t.node(t.root)
	for height := t.height; n != nil && height > 0; height-- {
		n = t.node(n.childFor(key))
	}
	if n == nil {
		return nil
	}
	i, found := n.search(key)
	if !found {
		return nil
	}
	return n.entry(i).value
}

// All yields the keys and values in order of key. t must not be used meanwhile.
func (t *Table) All(yield func(key, value []byte) bool) { t.walk(t.root, t.height, yield) }

func (t *Table) walk(number int64, height int, yield func(key, value []byte) bool) bool {
	for i := 0; ; i++ {
		n := t.node(number) // afresh, since a child may have taken its slot
		if n == nil || i == n.len() {
			return n != nil
		}
		var more bool
		if e := n.entry(i); height == 0 {
			more = yield(e.key, e.value)
		} else {
			more = t.walk(e.child(), height-1, yield)
		}
		if !more {
			return false
		}
	}
}

// Put sets key's value.
func (t *Table) Put(key, value []byte) {
	sibling, split := t.put(t.root, t.height, entry{key, value})
	if split {
		t.root = t.addNode([]entry{link(nil, t.root), sibling})
		t.height++
	}
}

// put adds e below a node. If that splits, it returns the link to its new half.
func (t *Table) put(number int64, height int, e entry) (sibling entry, split bool) {
	if height > 0 {
		parent := t.node(number)
		if parent == nil {
			return entry{}, false
		}
		sibling, split = t.put(parent.childFor(e.key), height-1, e)
		if !split {
			return entry{}, false
		}
		return t.putInNode(number, sibling)
	}
	return t.putInNode(number, e)
}

func (t *Table) putInNode(number int64, e entry) (sibling entry, split bool) {
	n := (*node)(t.pager.edit(number).data)
	if t.Err() != nil {
		return entry{}, false
	}
	i, found := n.search(e.key)
	if found && len(n.entry(i).value) == len(e.value) {
		copy(n.entry(i).value, e.value)
		return entry{}, false
	}
	if found {
		n.remove(i)
	}
	if e.size() <= n.room() {
		n.insert(i, e)
		return entry{}, false
	}
	old := *n
	left, right := divide(slices.Insert(old.entries(), i, e))
	n.fill(left)
	if len(right) == 0 {
		return entry{}, false
	}
	return link(bytes.Clone(right[0].key), t.addNode(right)), true
}

// divide halves entries by size, unless one node holds them all.
func divide(entries []entry) (left, right []entry) {
	total := 0
	for _, e := range entries {
		total += e.size()
	}
	if total <= pageSize-nodeHeader {
		return entries, nil
	}
	cut := 0
	for size := 0; size < total/2; cut++ {
		size += entries[cut].size()
	}
	return entries[:cut], entries[cut:]
}

func (t *Table) addNode(entries []entry) int64 {
	number := t.pages
	t.pages++
	(*node)(t.pager.edit(number).data).fill(entries)
	return number
}

// link is the entry for a child that holds the keys from first on.
func link(first []byte, child int64) entry {
	return entry{first, binary.LittleEndian.AppendUint64(nil, uint64(child))}
}

func (e entry) child() int64 { return int64(binary.LittleEndian.Uint64(e.value)) }

// childFor relies on the first link's key being no more than any that leads to n.
func (n *node) childFor(key []byte) int64 {
	i, found := n.search(key)
	if !found {
		i--
	}
	return n.entry(i).child()
}

package workload

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gmp/gmp/parallel"
)

var (
	sortInts      = ints.contest("sort-ints", "Sort", ints.compare, parallel.Sort, slices.Sort)
	sortStructs   = records.byFunc("sort-structs", "SortFunc", byKey, parallel.SortFunc, slices.SortFunc)
	stableInts    = ints.byFunc("stable-ints", "SortStableFunc", ints.compare, parallel.SortStableFunc, slices.SortStableFunc)
	stableStructs = records.byFunc("stable-structs", "SortStableFunc", byKeyAndPlace, parallel.SortStableFunc, slices.SortStableFunc)
)

// elements are something to sort.
type elements[E any] struct {
	description string
	at          func(i, n int) E
	compare     func(a, b E) int
	hash        func(E) uint64
}

var ints = elements[int]{
	description: "random ints",
	at:          func(i, _ int) int { return int(scramble(i)) },
	compare:     cmp.Compare[int],
	hash:        scramble,
}

type record struct {
	key, place int64
	payload    [2]uint64
}

var records = elements[record]{
	description: "structs of 32 bytes, with random keys of which many are equal",
	at: func(i, n int) record {
		return record{int64(scramble(i) % uint64(n)), int64(i), [2]uint64{uint64(i), 1}}
	},
	compare: byKey,
	hash: func(r record) uint64 {
		return scramble(int(r.key)) ^ scramble(int(r.place))*r.payload[1] + r.payload[0]
	},
}

func byKey(a, b record) int { return cmp.Compare(a.key, b.key) }

func byKeyAndPlace(a, b record) int { return cmp.Or(byKey(a, b), cmp.Compare(a.place, b.place)) }

func (e elements[E]) byFunc(name, function string, order func(a, b E) int, ours, theirs func([]E, func(a, b E) int)) Contest {
	return e.contest(name, function, order, func(x []E) { ours(x, e.compare) }, func(x []E) { theirs(x, e.compare) })
}

// contest has two sorts, whose results must be in the given order.
func (e elements[E]) contest(name, function string, order func(a, b E) int, ours, theirs func([]E)) Contest {
	return Contest{Name: name, Size: 10_000_000, Open: func(n int) Field {
		x := make([]E, n)
		var want uint64
		return Field{
			Description: fmt.Sprint(n, " ", e.description),
			Prepare: func() {
				for i := range x {
					x[i] = e.at(i, n)
				}
				want = e.checksum(x)
			},
			Check: func(uint64) error {
				if !slices.IsSortedFunc(x, order) {
					return errors.New("wrong result: out of order")
				}
				return equals(want)(e.checksum(x))
			},
			Ours:  []Entry{{Name: function, Run: func() (uint64, error) { ours(x); return 0, nil }}},
			Peers: []Peer{{Name: "slices." + function, Target: 1.7, Run: func() uint64 { theirs(x); return 0 }}},
		}
	}}
}

// checksum does not depend on the order of x.
func (e elements[E]) checksum(x []E) (sum uint64) {
	for _, v := range x {
		sum += e.hash(v)
	}
	return sum
}

package runq

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRingMatchesASliceAcrossIndexWrap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for before := range uint32(64) {
		start := math.MaxUint32 - before
		r := Ring[int]{head: start, tail: start}
		var want []int
		for i := 1; i < 500; i++ {
			got, expected := 0, 0
			switch choice := random.IntN(4); {
			case i%7 == 0:
				r.PushOldest(i)
				want = slices.Insert(want, 0, i)
			case choice < 2 || len(want) == 0:
				r.Push(i)
				want = append(want, i)
			case choice == 2:
				got, expected, want = r.PopOldest(), want[0], want[1:]
			default:
				got, expected, want = r.PopNewest(), want[len(want)-1], want[:len(want)-1]
			}
			if got != expected || r.Len() != len(want) {
				t.Fatalf("from %d: got %d with %d left, want %d with %d", start, got, r.Len(), expected, len(want))
			}
		}
		if r.tail > start {
			t.Fatalf("from %d: the indices never wrapped", start)
		}
		for r.Len() > 0 {
			r.PopOldest()
		}
		if slices.Max(r.slots) != 0 {
			t.Fatalf("an empty ring keeps %v", r.slots)
		}
	}
}

func TestChainKeepsOrderAndShrinks(t *testing.T) {
	var c Chain[int]
	pushed, popped := 0, 0
	for _, burst := range []int{1, linkSize, linkSize + 1, 10 * linkSize, 3} {
		for range burst {
			c.Push(pushed)
			pushed++
		}
		if all := slices.Collect(c.All); len(all) != burst || !slices.IsSorted(all) {
			t.Fatalf("All yields %d items of %d", len(all), burst)
		}
		for ; c.Len() > 0; popped++ {
			if got := c.Pop(); got != popped {
				t.Fatalf("popped %d, want %d", got, popped)
			}
		}
		if c.first != c.last {
			t.Fatal("an empty chain keeps several links")
		}
	}
}

func TestDeleteKeepsTheOrderOfTheRest(t *testing.T) {
	var c Chain[int]
	var want []int
	for i := range 4 * linkSize {
		c.Push(i)
		if i/linkSize%2 == 0 && i%7 != 0 {
			want = append(want, i)
		}
	}
	for c.Delete(func(i int) bool { return i/linkSize%2 == 1 || i%7 == 0 }) { // empties a middle link, and the last
	}
	c.Push(-1)
	var got []int
	for c.Len() > 0 {
		got = append(got, c.Pop())
	}
	if !slices.Equal(got, append(want, -1)) {
		t.Errorf("got %v", got)
	}
}

package timers

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestExpiresInOrderWithoutRemovedTimers(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var h Heap[int64]
	all := make([]Timer[int64], 20000)
	for i := range all {
		all[i].Value = random.Int64N(5000)
		h.Add(&all[i], all[i].Value)
	}
	var want, got []int64
	for i := range all {
		if random.IntN(2) == 0 {
			want = append(want, all[i].Value)
		} else if !all[i].Remove() || all[i].Remove() {
			t.Fatal("Remove must succeed exactly once")
		}
	}
	slices.Sort(want)
	for now := int64(0); len(got) < len(want); now += 100 {
		if h.Earliest() != want[len(got)] {
			t.Fatalf("Earliest is %d, want %d", h.Earliest(), want[len(got)])
		}
		h.Expire(now, len(all), func(_, when int64) { got = append(got, when) })
		if h.Earliest() <= now || len(got) > 0 && got[len(got)-1] > now {
			t.Fatalf("wrong timers expired at %d", now)
		}
	}
	if !slices.Equal(got, want) || h.Earliest() != Never || cap(h.nodes) > 1024 {
		t.Fatalf("in order: %v; earliest %d; capacity %d", slices.Equal(got, want), h.Earliest(), cap(h.nodes))
	}
}

func TestClosedHeapRefusesTimers(t *testing.T) {
	var h Heap[string]
	timer := Timer[string]{Value: "pending"}
	h.Add(&timer, 7)
	var left []string
	h.Close(func(v string, _ int64) { left = append(left, v) })
	if !slices.Equal(left, []string{"pending"}) || timer.Remove() || h.Add(&timer, 8) {
		t.Fatalf("Close left %v, or the heap still works", left)
	}
}

func TestAfterSaturates(t *testing.T) {
	if After(5, Never) != Never || After(5, -7) != -2 {
		t.Fatal(After(5, Never), After(5, -7))
	}
}

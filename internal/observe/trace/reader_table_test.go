package trace

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestTableOnDiskAgreesWithAMap(t *testing.T) {
	table, want := newTable(3), map[string]string{}
	defer table.Close()
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 10_000 {
		n := random.IntN(3000)
		key := strconv.Itoa(n) + strings.Repeat("k", n%(MaxKey-3))
		if got := table.Get([]byte(key)); string(got) != want[key] {
			t.Fatalf("%s is %q, want %q", key, got, want[key])
		}
		value := bytes.Repeat([]byte{byte(i)}, []int{0, 8, 8, random.IntN(maxName), maxName}[random.IntN(5)])
		table.Put([]byte(key), value)
		want[key] = string(value)
	}
	var keys []string
	for key, value := range table.All {
		keys = append(keys, string(key))
		if string(value) != want[string(key)] {
			t.Fatalf("%s is listed as %q", key, value)
		}
	}
	if !slices.Equal(keys, slices.Sorted(maps.Keys(want))) || table.Err() != nil || table.height < 2 {
		t.Errorf("lists %d keys of %d, at height %d, with error %v", len(keys), len(want), table.height, table.Err())
	}
}

func TestTableReportsAFailingDisk(t *testing.T) {
	table := newTable(3)
	for id := range uint64(2000) {
		if id == 1000 {
			table.Close()
		}
		table.Put(nameKey(TaskName, id), []byte("a name of some length"))
	}
	if got := table.Get(nameKey(TaskName, 0)); got != nil || table.Err() == nil {
		t.Errorf("got %q and %v", got, table.Err())
	}
}

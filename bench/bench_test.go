package main

import (
	"io"
	"strings"
	"testing"

	"github.com/gmp/gmp/internal/bench/measure"
	"github.com/gmp/gmp/internal/bench/workload"
)

var tiny = settings{Procs: 2, Count: 1, Scale: 0.001}

func TestEveryPeerGetsEveryAnswerRight(t *testing.T) {
	r, err := compare(poolWorkloads(), tiny, measure.NewProgress(io.Discard))
	if err != nil {
		t.Fatal(err)
	}
	var table strings.Builder
	if err := measure.WriteTables(&table, r); err != nil {
		t.Fatal(err)
	}
	for _, p := range peers {
		rows := strings.Count(table.String(), "  "+p.name+" ")
		if rows == 0 || !p.needsLimit && rows != len(r.Results) {
			t.Errorf("%s has %d rows in:\n%s", p.name, rows, &table)
		}
	}
}

func TestWrongResultFromAPeerIsCaught(t *testing.T) {
	workloads, err := workload.Named("spawn")
	if err != nil {
		t.Fatal(err)
	}
	workloads[0].OnPool = func(workload.Pool, int) uint64 { return 0 }
	_, err = compare(workloads, tiny, measure.NewProgress(io.Discard))
	if err == nil || !strings.Contains(err.Error(), "wrong result") {
		t.Errorf("got error %v, want a wrong result", err)
	}
}

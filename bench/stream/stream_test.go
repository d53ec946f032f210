package main

import (
	"io"
	"strings"
	"testing"

	"github.com/gmp/gmp/internal/bench/measure"
)

func TestEveryPeerGetsTheAnswerRight(t *testing.T) {
	r, err := compare(measure.ContestSettings{Procs: 2, Count: 1, Scale: 0.005}, measure.NewProgress(io.Discard))
	if err != nil {
		t.Fatal(err)
	}
	var table strings.Builder
	if err := measure.WriteTables(&table, r); err != nil {
		t.Fatal(err)
	}
	for _, peer := range []string{"conc (", "rill (", "rill with Batch ("} {
		if rows := strings.Count(table.String(), peer); rows != 2 { // in a task, and in a goroutine
			t.Errorf("%q has %d rows in:\n%s", peer, rows, &table)
		}
	}
}

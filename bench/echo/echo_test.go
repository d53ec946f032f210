//go:build unix

package main

import (
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gmp/gmp/internal/bench/echo"
	"github.com/gmp/gmp/internal/bench/measure"
)

func TestMain(m *testing.M) {
	if slices.Contains(os.Args, "-serve") {
		main()
		return
	}
	m.Run()
}

func TestEveryServerEchoes(t *testing.T) {
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	plan := newPlan()
	plan.Busy, plan.Idle, plan.Count, plan.Window = []int{4}, 10, 1, 5*time.Millisecond
	r, err := echo.Measure(plan, measure.NewProgress(io.Discard))
	if err != nil {
		t.Fatal(err)
	}
	var tables strings.Builder
	if err := measure.WriteTables(&tables, r); err != nil {
		t.Fatal(err)
	}
	for _, server := range plan.Servers {
		if rows := strings.Count(tables.String(), "\n"+server.Name+" "); rows != 2 {
			t.Errorf("%s has %d rows in:\n%s", server.Name, rows, &tables)
		}
	}
}

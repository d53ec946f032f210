package main

import (
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/gmp/gmp"
)

const orderCount = 10_000_000

type order struct {
	ID       int       `json:"id"`
	Customer string    `json:"customer"`
	Placed   time.Time `json:"placed"`
	Cents    int64     `json:"cents"`
}

// loadOrder stands in for a database.
func loadOrder(id int) order {
	return order{
		ID:       id,
		Customer: fmt.Sprintf("customer-%04d", id%9973),
		Placed:   time.Unix(1_700_000_000+int64(id)*7, 0).UTC(),
		Cents:    100 + int64(id)*7919%50_000,
	}
}

// getOrder knows nothing of gmp, and is what the exports must not slow down.
func getOrder(w http.ResponseWriter, r *http.Request) {
	id, err := strconv.Atoi(r.PathValue("id"))
	if err != nil || id < 0 || id >= orderCount {
		http.NotFound(w, r)
		return
	}
	writeJSON(w, loadOrder(id))
}

func getRevenue(w http.ResponseWriter, r *http.Request) {
	rows, ok := wantedRows(w, r)
	if !ok {
		return
	}
	var cents int64
	for id := range rows {
		if gmp.Checkpoint(); r.Context().Err() != nil {
			panic(http.ErrAbortHandler)
		}
		cents += loadOrder(id).Cents
	}
	writeJSON(w, map[string]int64{"cents": cents})
}

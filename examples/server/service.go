package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmphttp"
)

type service struct {
	rt               *gmp.Runtime
	reports, exports *gmp.Group
	dir              *os.Root

	// Exports outlive their requests, so they have a context of their own.
	exporting context.Context
	abandon   context.CancelFunc
}

func newService(dir string) (*service, error) {
	s := new(service)
	err := os.MkdirAll(dir, 0o777)
	if err != nil {
		return nil, err
	}
	if s.dir, err = os.OpenRoot(dir); err != nil {
		return nil, err
	}
	s.rt, err = gmp.New(gmp.Config{PanicHandler: func(p *gmp.PanicError) { slog.Error("a task panicked", "panic", p) }})
	if err != nil {
		return nil, errors.Join(err, s.dir.Close())
	}
	s.exporting, s.abandon = context.WithCancel(context.Background())

	// Someone is waiting for a report, so reports get nine tenths of the processors
	// when both groups have work. Either can have them all when the other has none.
	//
	// Preempt covers the time that a job spends in a library, which never checkpoints.
	var reportsErr, exportsErr error
	s.reports, reportsErr = s.rt.NewGroup(gmp.GroupConfig{
		Name: "reports", Weight: 900, Preempt: true, MaxActive: 32, MaxQueued: 128, MaxQueueDelay: 5 * time.Second,
	})
	s.exports, exportsErr = s.rt.NewGroup(gmp.GroupConfig{
		Name: "exports", Weight: 100, Preempt: true, MaxActive: 64, MaxQueued: 64,
	})
	if err := errors.Join(reportsErr, exportsErr); err != nil {
		return nil, errors.Join(err, s.stop(context.Background()))
	}
	return s, nil
}

// stop lets the accepted jobs finish. If ctx ends first, it makes them give up.
func (s *service) stop(ctx context.Context) error {
	late := s.rt.Shutdown(ctx)
	s.abandon()
	return errors.Join(late, s.rt.Shutdown(context.Background()), s.dir.Close())
}

func (s *service) routes() http.Handler {
	inReports := gmphttp.Middleware(func(*http.Request) *gmp.Group { return s.reports })
	mux := http.NewServeMux()
	mux.HandleFunc("GET /orders/{id}", getOrder)
	mux.Handle("GET /revenue", inReports(http.HandlerFunc(getRevenue)))
	mux.HandleFunc("POST /exports", s.postExport)
	mux.HandleFunc("GET /exports/{name}", s.getExport)
	mux.HandleFunc("GET /stats", s.getStats)
	return mux
}

func (s *service) getStats(w http.ResponseWriter, _ *http.Request) {
	groups := map[string]any{}
	for _, g := range s.rt.Groups() {
		stats := g.Stats()
		groups[g.Name()] = map[string]any{
			"active":          stats.ActiveJobs,
			"queued":          stats.QueuedJobs,
			"refused":         stats.Refused,
			"shed":            stats.Shed,
			"cpu_time":        stats.CPUTime.String(),
			"running_time":    stats.RunningTime.String(),
			"start_delay_p90": stats.JobDelay.Quantile(0.9).String(),
		}
	}
	writeJSON(w, groups)
}

// wantedRows answers the request itself if it is bad.
func wantedRows(w http.ResponseWriter, r *http.Request) (rows int, ok bool) {
	rows, err := strconv.Atoi(r.FormValue("rows"))
	if ok = err == nil && rows >= 0 && rows <= orderCount; !ok {
		http.Error(w, fmt.Sprint("rows must be from 0 to ", orderCount), http.StatusBadRequest)
	}
	return rows, ok
}

func writeJSON(w http.ResponseWriter, v any) {
	w.Header().Set("Content-Type", "application/json")
	json.NewEncoder(w).Encode(v) // it fails only if the client has gone
}

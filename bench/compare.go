package main

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/bench/measure"
	"github.com/gmp/gmp/internal/bench/workload"
)

type settings struct {
	Procs int     `json:"procs"`
	Count int     `json:"count"`
	Scale float64 `json:"scale"`
}

// A variant is a peer with one limit.
type variant struct {
	peer
	limit int
}

// variantsFor gives every peer each limit that a user might choose, so that none
// loses through a poor choice of ours.
func variantsFor(w workload.Workload, s settings) (variants []variant) {
	if w.OnPool == nil {
		return nil
	}
	limits := []int{s.Procs, 100, unlimited}
	if d := w.Demand(workload.Scaled(w.Size, s.Scale)); d.Nested || d.Blocked > 0 {
		// A limit would deadlock tasks that wait for each other, and queue those that sleep.
		limits = []int{unlimited}
	}
	for _, p := range peers {
		for _, limit := range limits {
			if limit != unlimited || !p.needsLimit {
				variants = append(variants, variant{p, limit})
			}
		}
	}
	return variants
}

func compare(workloads []workload.Workload, s settings, progress measure.Progress) (*report, error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(s.Procs))
	turns := 0
	for _, w := range workloads {
		turns += (2 + len(variantsFor(w, s))) * (1 + s.Count)
	}
	progress.Start(turns)
	defer progress.Finish()

	r := &report{Host: measure.ThisHost(), settings: s}
	for _, w := range workloads {
		progress.Describe(w.Name)
		result, err := race(w, s, progress)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", w.Name, err)
		}
		r.Results = append(r.Results, result)
	}
	return r, nil
}

// race alternates gmp, goroutines and every variant on one workload. Pools, like
// the runtime, are made and closed outside the timing and kept between samples.
func race(w workload.Workload, s settings, progress measure.Progress) (r result, err error) {
	rt, err := measure.NewRuntime(gmp.Config{Procs: s.Procs})
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, measure.Shutdown(rt)) }()

	n := workload.Scaled(w.Size, s.Scale)
	check := w.Checker(n)
	contenders := []measure.Contender{measure.OnGMP("gmp", rt, w, n), measure.OnGoroutines(w, n)}
	entries := []entry{{Peer: "goroutines"}}
	for _, v := range variantsFor(w, s) {
		p, err := v.open(v.limit)
		if err != nil {
			return r, fmt.Errorf("%s: %w", v.name, err)
		}
		defer p.Close()
		contenders = append(contenders, measure.Contender{Name: v.name, Run: func() error { return check(w.OnPool(p, n)) }})
		entries = append(entries, entry{Peer: v.name, Limit: v.limit})
	}

	timings, err := measure.Alternate(contenders, measure.Sampling{Count: s.Count}, func() { progress.Advance(1) })
	if err != nil {
		return r, err
	}
	ours := timings[0]
	for i, t := range timings[1:] {
		e := &entries[i]
		e.Time, e.Ratio, e.Significant = t, t.Over(ours), t.DiffersFrom(ours)
	}
	return result{Workload: w.Name, Description: w.Describe(n), GMP: ours, Entries: entries}, nil
}

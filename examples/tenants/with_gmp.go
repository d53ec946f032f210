package main

import (
	"context"
	"errors"
	"net/http"
	"runtime"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmphttp"
)

// withGMP has a group for each tier and, within it, one for each tenant.
func withGMP() (http.Handler, func(context.Context) error, error) {
	rt, err := gmp.New(gmp.Config{})
	if err != nil {
		return nil, nil, err
	}
	groups := map[tier]*gmp.Group{}
	for _, t := range tiers {
		groups[t], err = rt.NewGroup(gmp.GroupConfig{
			Name:   string(t),
			Weight: weights[t],
			// The image packages never checkpoint. Without this, a large image would
			// keep its processor while every other request waited.
			Preempt: true,
			// Under overload, refuse some requests soon, and do not answer all of them late.
			MaxQueueDelay: maxWait,
			// This bounds memory: each active job holds a decoded image.
			MaxActive: 4 * runtime.GOMAXPROCS(0),
		})
		if err != nil {
			return nil, nil, errors.Join(err, rt.Shutdown(context.Background()))
		}
	}
	byTenant := gmphttp.Config{
		// Tenants share their tier equally. An idle one's group is dropped.
		Pick: func(r *http.Request) *gmp.Group {
			t := orderOf(r).tenant
			return groups[t.tier].Keyed(t.name)
		},
		Refuse: func(w http.ResponseWriter, _ *http.Request, err error) {
			if errors.Is(err, gmp.ErrFull) {
				http.Error(w, "too busy: try again later", http.StatusTooManyRequests)
			} else {
				http.Error(w, "not serving: try another server", http.StatusServiceUnavailable)
			}
		},
	}
	return byTenant.Wrap(http.HandlerFunc(fillMetered)), rt.Shutdown, nil
}

func fillMetered(w http.ResponseWriter, r *http.Request) {
	o := orderOf(r)
	var meter gmp.Meter
	var thumb []byte
	var err error
	meter.Measure(func() { thumb, err = thumbnail(o.upload, o.size) })
	answer(w, thumb, err, meter.CPUTime())
}

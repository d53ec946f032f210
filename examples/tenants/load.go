package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

const (
	// deadline is the latency above which an answer is of no use.
	deadline = 500 * time.Millisecond
	// paidLoad is what paying tenants ask for, as a fraction of what the server can do.
	paidLoad = 0.4
	// maxRate bounds a tier's requests a second, so that one thread can send them.
	maxRate = 2000
)

var tenantCounts = map[tier]int{paid: 4, free: 20}

// A plan is the size of the load test.
type plan struct {
	rounds, procs int
	turn          time.Duration
	flood         float64
}

func (p plan) check() error {
	switch {
	case p.rounds < 1 || p.rounds > 20:
		return errors.New("-rounds must be from 1 to 20")
	case p.turn <= 0 || p.turn > time.Minute:
		return errors.New("-turn must be above 0 and at most 1m")
	case !(p.flood >= 0 && p.flood <= 10):
		return errors.New("-flood must be from 0 to 10")
	case p.procs < 1 || p.procs > 64:
		return errors.New("-procs must be from 1 to 64")
	}
	return nil
}

// compare gives the two servers the same requests, turn about, and prints what became of them.
func compare(p plan, photos album, out io.Writer) error {
	if err := p.check(); err != nil {
		return err
	}
	capacity := float64(p.procs) / photos.meanCost().Seconds()
	rates := map[tier]float64{paid: min(paidLoad*capacity, maxRate), free: min(p.flood*capacity, maxRate)}
	fmt.Fprintf(out, "With -procs %d, a server can make about %.0f thumbnails a second.\n", p.procs, capacity)
	for _, t := range tiers {
		fmt.Fprintf(out, "%d %s tenants, with a weight of %d, ask for %.0f.\n", tenantCounts[t], t, weights[t], rates[t])
	}
	fmt.Fprintf(out, "Each server gets %d × %v of that.\n\n", p.rounds, p.turn)

	servers, outcomes := [2]string{"gmp", "goroutines"}, map[string][]outcome{}
	for round := range p.rounds {
		requests := schedule(rates, photos, p.turn, rand.New(rand.NewPCG(uint64(round), 0)))
		for i := range servers {
			name := servers[(round+i)%len(servers)] // neither always goes first
			err := withChild(name, p.procs, func(url string) error {
				more, err := send(url, requests)
				outcomes[name] = append(outcomes[name], more...)
				return err
			})
			if err != nil {
				return fmt.Errorf("the server on %s: %w", name, err)
			}
		}
	}
	return report(out, servers[:], outcomes)
}

// A request is due at its time, whatever became of those before it.
type request struct {
	due    time.Duration
	tenant tenant
	photo  *photo
}

// schedule has each request at a random moment of its own interval, so as not to fall
// into step with the server.
func schedule(rates map[tier]float64, photos album, length time.Duration, random *rand.Rand) (requests []request) {
	for _, t := range tiers {
		for i := range int(math.Ceil(rates[t] * length.Seconds())) {
			requests = append(requests, request{
				due:    min(time.Duration((float64(i)+random.Float64())/rates[t]*float64(time.Second)), length),
				tenant: tenant{t, fmt.Sprint("tenant-", random.IntN(tenantCounts[t]))},
				photo:  photos[random.IntN(len(photos))],
			})
		}
	}
	slices.SortFunc(requests, func(a, b request) int { return cmp.Compare(a.due, b.due) })
	return requests
}

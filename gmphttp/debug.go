package gmphttp

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/gmp/gmp"
)

// Debug returns a handler that shows what rt is doing. Mount it under any path
// that ends in a slash; it answers GET by the last element of the path:
//
//	stats            the runtime's and each group's Stats, as JSON
//	tasks            the text of [gmp.Runtime.Dump]
//	trace?seconds=N  a trace for `gmp view`: one second by default and 60 at most,
//	                 ended early once it has passed 256 MiB
//
// It has no access control, it shows names and stacks, and a dump stops the
// process for a moment. Serve it only where net/http/pprof would be safe.
func Debug(rt *gmp.Runtime) http.Handler {
	if rt == nil {
		panic("gmphttp: Debug of a nil runtime")
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		if r.Method != http.MethodGet {
			w.Header().Set("Allow", http.MethodGet)
			http.Error(w, "only GET is allowed", http.StatusMethodNotAllowed)
			return
		}
		// An error in writing means that the client has gone, so nobody can be told.
		switch r.URL.Path[strings.LastIndex(r.URL.Path, "/")+1:] {
		case "":
			io.WriteString(w, debugIndex)
		case "stats":
			serveStats(rt, w)
		case "tasks":
			rt.Dump(w)
		case "trace":
			serveTrace(rt, w, r, maxTraceBytes)
		default:
			http.Error(w, "no such page; there are:\n"+debugIndex, http.StatusNotFound)
		}
	})
}

const debugIndex = `stats            the runtime's and each group's counts, as JSON
tasks            every task, with its stack
trace?seconds=N  a trace, for gmp view
`

// In these, a field of type delays hides the embedded Histogram of the same name.
type (
	runtimeStats struct {
		gmp.Stats
		RunDelay delays
		Groups   []groupStats
	}
	groupStats struct {
		Name string
		gmp.GroupStats
		RunDelay, JobDelay delays
	}
	delays struct {
		Count               uint64
		Mean, P50, P90, P99 time.Duration
	}
)

func delaysOf(h gmp.Histogram) delays {
	return delays{h.Count(), h.Mean(), h.Quantile(0.5), h.Quantile(0.9), h.Quantile(0.99)}
}

func serveStats(rt *gmp.Runtime, w http.ResponseWriter) {
	all := runtimeStats{Stats: rt.Stats()}
	all.RunDelay = delaysOf(all.Stats.RunDelay)
	for _, g := range rt.Groups() {
		s := g.Stats()
		all.Groups = append(all.Groups, groupStats{g.Config().Name, s, delaysOf(s.RunDelay), delaysOf(s.JobDelay)})
	}
	w.Header().Set("Content-Type", "application/json")
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.Encode(all)
}

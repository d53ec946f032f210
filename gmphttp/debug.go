package gmphttp

import (
	"io"
	"net/http"
	"strings"

	"github.com/gmp/gmp"
)

// Debug returns a handler that shows what rt is doing. Mount it under any path
// that ends in a slash; it answers GET by the last element of the path:
//
//	stats            the runtime's and each named group's Stats, as JSON, with
//	                 those of each one's five heaviest keys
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

// Tenants is a thumbnail service that keeps paying tenants quick while free ones
// flood it, and a load test of that service on gmp and on goroutines.
//
// Usage:
//
//	tenants [-rounds N] [-turn DURATION] [-flood X] [-procs N]
//	tenants -serve HOST:PORT
//
// The first form runs the load test, on loopback, and prints a table. The second
// only serves, on gmp, until it is interrupted:
//
//	curl -D - -H 'X-Tenant: paid/alice' --data-binary @photo.jpg -o small.jpg \
//		'127.0.0.1:8080/thumbnail?size=256'
//
// The answer is a JPEG that fits in a square of that size, with the CPU time that
// it took in the header Server-Timing. The upload may be a JPEG or a PNG, of up to
// 8 MiB and 13 million pixels. Overload is answered with 429 and Retry-After.
//
// All that the service has to do with gmp is in with_gmp.go.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"
)

func main() {
	var p plan
	addr := flag.String("serve", "", "only serve, on `host:port`")
	flag.IntVar(&p.rounds, "rounds", 3, "give each server `N` turns")
	flag.DurationVar(&p.turn, "turn", 3*time.Second, "the length of a turn")
	flag.Float64Var(&p.flood, "flood", 2, "free tenants ask for `X` times what the server can do")
	flag.IntVar(&p.procs, "procs", min(runtime.GOMAXPROCS(0), 4), "give the server `N` cores")
	if flag.Parse(); flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}

	var err error
	if name := os.Getenv(childVariable); name != "" {
		err = serveAsChild(name)
	} else if *addr != "" {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		context.AfterFunc(ctx, stop) // a second interrupt ends the program at once
		err = serve(ctx, *addr, withGMP, os.Stdout)
	} else {
		runtime.GOMAXPROCS(1) // the load generator's spinning threads would take time from the server
		var photos album
		if photos, err = newAlbum(); err == nil {
			err = compare(p, photos, os.Stdout)
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "tenants:", err)
		os.Exit(1)
	}
}

// Server is a net/http service that stays quick while exports use every core.
//
// Usage:
//
//	server [-addr HOST:PORT] [-dir DIR] [-grace DURATION]
//
// It serves a made-up table of orders:
//
//	GET  /orders/ID       one order, from an ordinary handler
//	GET  /revenue?rows=N  a sum over N orders, computed in the "reports" group
//	POST /exports?rows=N  202 and a Location; the "exports" group writes the file
//	GET  /exports/NAME    202 until it is ready, then gzipped JSON, an order a line
//	GET  /stats           each group's accounts
//
// The answer is 503 if a group's queue is full, or if a sum cannot start within
// five seconds. On an interrupt the server stops listening and finishes the
// requests and exports that it has accepted. Exports that outlast the grace period
// are removed, and the exit status is then 1.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"
)

func main() {
	addr := flag.String("addr", "127.0.0.1:8080", "listen on `host:port`")
	dir := flag.String("dir", "exports", "write exports in `directory`")
	grace := flag.Duration("grace", 30*time.Second, "how long to let work finish when stopping")
	if flag.Parse(); flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second interrupt ends the program at once

	listener, err := net.Listen("tcp", *addr)
	if err == nil {
		slog.Info("listening", "url", "http://"+listener.Addr().String(), "dir", *dir)
		err = serve(ctx, listener, *dir, *grace)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "server:", err)
		os.Exit(1)
	}
}

// serve answers requests until ctx is done, and then stops gracefully.
func serve(ctx context.Context, listener net.Listener, dir string, grace time.Duration) error {
	defer listener.Close()
	s, err := newService(dir)
	if err != nil {
		return err
	}
	server := &http.Server{Handler: s.routes(), ReadHeaderTimeout: 10 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err = <-failed:
	case <-ctx.Done():
	}

	// Requests first: until they have ended, they may start jobs.
	deadline, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	return errors.Join(err, server.Shutdown(deadline), server.Close(), s.stop(deadline))
}

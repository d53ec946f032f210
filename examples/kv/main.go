// Kv is an in-memory store that speaks enough of the Redis protocol for redis-cli
// and redis-benchmark, with a task for each connection.
//
// Usage:
//
//	kv [-addr HOST:PORT]
//
// It knows PING, GET and SET, and requests may be pipelined. One that is malformed
// or longer than 1 MiB gets an error, and its connection is closed. There is no
// authentication, and no limit on what is stored.
//
// On an interrupt it stops listening, answers the requests that it has read, and
// exits.
package main

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/gmp/gmp/gmpnet"
)

func main() {
	addr := flag.String("addr", "127.0.0.1:6379", "listen on `host:port`")
	if flag.Parse(); flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second interrupt ends the program at once

	listener, err := gmpnet.Listen("tcp", *addr)
	if err == nil {
		slog.Info("listening", "addr", listener.Addr())
		err = serve(ctx, listener)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "kv:", err)
		os.Exit(1)
	}
}

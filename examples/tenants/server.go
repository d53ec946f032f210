package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"
)

// maxWait is how long an order may wait to start, on either server. Only tests change it.
var maxWait = 200 * time.Millisecond

// A backend makes the handler that fills orders. stop follows the last request.
type backend func() (_ http.Handler, stop func(context.Context) error, _ error)

func routes(fill http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /thumbnail", takeOrders(fill))
	return mux
}

// serve writes its URL to announce, answers until ctx is done, and then stops gracefully.
func serve(ctx context.Context, addr string, start backend, announce io.Writer) error {
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return err
	}
	defer listener.Close()
	fill, stop, err := start()
	if err != nil {
		return err
	}
	server := &http.Server{Handler: routes(fill), ReadTimeout: 30 * time.Second, WriteTimeout: time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	fmt.Fprintf(announce, "http://%s/thumbnail\n", listener.Addr())
	select {
	case err = <-failed:
	case <-ctx.Done():
	}

	grace, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	return errors.Join(err, server.Shutdown(grace), stop(grace))
}

// billFormat is the header Server-Timing, in milliseconds.
const billFormat = "cpu;dur=%f"

// answer bills for a damaged image too, since finding that out took time.
func answer(w http.ResponseWriter, thumb []byte, err error, bill time.Duration) {
	w.Header().Set("Server-Timing", fmt.Sprintf(billFormat, bill.Seconds()*1000))
	if err != nil {
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		return
	}
	w.Header().Set("Content-Type", "image/jpeg")
	w.Write(thumb) // it fails only if the client has gone
}

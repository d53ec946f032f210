package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
)

// A server under test is a second process, so that the load generator does not wait for
// the scheduler that it is timing. This variable names the server, and makes it one.
const childVariable = "TENANTS_CHILD"

var backends = map[string]backend{"gmp": withGMP, "goroutines": withGoroutines}

// serveAsChild stops when its input ends, as it does if the parent dies.
func serveAsChild(name string) error {
	if backends[name] == nil {
		return fmt.Errorf("%s is %q: want gmp or goroutines", childVariable, name)
	}
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		defer stop()
		io.Copy(io.Discard, os.Stdin)
	}()
	return serve(ctx, "127.0.0.1:0", backends[name], os.Stdout)
}

// withChild runs the named server for as long as use does.
func withChild(name string, procs int, use func(url string) error) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self)
	cmd.Env = append(os.Environ(), childVariable+"="+name, fmt.Sprint("GOMAXPROCS=", procs))
	cmd.Stderr = os.Stderr
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := cmp.Or(inErr, outErr); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	var url string
	if _, err = fmt.Fscanln(out, &url); err == nil {
		err = use(url)
	}
	in.Close()
	return cmp.Or(cmd.Wait(), err) // how it ended says more than a closed connection
}

package gmpnet

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gmp/gmp/internal/verify/rig"
)

func TestTLSAndBufio(t *testing.T) {
	certified := httptest.NewTLSServer(nil)
	certified.Close()
	trusting := certified.Client().Transport.(*http.Transport).TLSClientConfig.Clone()
	trusting.ServerName = "example.com" // a name in httptest's certificate
	eachWay(t, func(t *testing.T, m method, c caller) {
		a, b := pair(t, m, "tcp")
		defer c.start(func() { echo(tls.Server(b, certified.TLS)) })()
		client := tls.Client(a, trusting)
		defer client.Close()
		const lines = 500
		line := func(i int) string { return fmt.Sprint(i, strings.Repeat("x", i)) }
		defer c.start(func() {
			w := bufio.NewWriter(client)
			for i := range lines {
				fmt.Fprintln(w, line(i))
			}
			w.Flush()
			client.CloseWrite()
		})()
		c.run(func() {
			scanner, n := bufio.NewScanner(client), 0
			for scanner.Scan() && scanner.Text() == line(n) {
				n++
			}
			if n != lines || scanner.Err() != nil {
				t.Errorf("%d of %d lines came back: %v", n, lines, scanner.Err())
			}
		})
	})
}

func TestHTTPServerAndClient(t *testing.T) {
	eachWay(t, func(t *testing.T, m method, c caller) {
		l := listen(t, m, "tcp")
		server := &http.Server{ReadTimeout: rig.HangTimeout, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Write(must(io.ReadAll(r.Body)))
		})}
		defer c.start(func() {
			if err := server.Serve(l); err != http.ErrServerClosed {
				t.Error(err)
			}
		})()
		defer server.Close()
		client := &http.Client{Transport: &http.Transport{DialContext: m.dial}}
		defer client.CloseIdleConnections()
		var clients sync.WaitGroup
		for id := range 4 {
			clients.Go(c.start(func() {
				for size := 1; size <= 1<<20; size *= 4 {
					sent := bytes.Repeat([]byte{byte(id)}, size)
					reply := must(client.Post("http://"+l.Addr().String(), "", bytes.NewReader(sent)))
					if got, err := io.ReadAll(reply.Body); !bytes.Equal(got, sent) || err != nil {
						t.Errorf("%d bytes came back as %d others: %v", size, len(got), err)
					}
					reply.Body.Close()
				}
			}))
		}
		clients.Wait()
	})
}

// native is package net itself.
var native = method{
	conn:     func(c Conn, _ string) (Conn, error) { return c, nil },
	listener: func(l listener, _ string) (listener, error) { return l, nil },
}

// transcript provokes errors, and describes them without the addresses that vary.
func transcript(t *testing.T, m method, network string) string {
	l := listen(t, m, network).(listener)
	a, b := connect(m, l)
	name := func(addr net.Addr) string {
		switch {
		case addr == nil:
			return "none"
		case addr.String() == l.Addr().String():
			return fmt.Sprintf("%T server", addr)
		case addr.String() == a.LocalAddr().String():
			return fmt.Sprintf("%T client", addr)
		}
		return addr.String()
	}
	var log strings.Builder
	fmt.Fprintln(&log, name(a.RemoteAddr()), name(b.LocalAddr()), name(b.RemoteAddr()))
	note := func(err error) {
		if op, ok := err.(*net.OpError); ok {
			fmt.Fprintln(&log, op.Op, op.Net, name(op.Source), name(op.Addr), op.Timeout(), op.Temporary())
			err = op.Err
		}
		fmt.Fprintf(&log, "\t%T %v\n", err, err)
	}
	second := func(_ any, err error) { note(err) }
	raw, rawListener := must(b.SyscallConn()), must(l.SyscallConn())
	done := func(uintptr) bool { return true }
	p := make([]byte, 8)
	useAll := func() {
		second(b.Read(p))
		second(b.Read(nil))
		second(b.Write(p))
		second(b.Write(nil))
		second(l.Accept())
		note(raw.Read(done))
		note(raw.Write(done))
		note(raw.Control(func(uintptr) {}))
		note(rawListener.Control(func(uintptr) {}))
		note(rawListener.Read(done))
	}

	say(t, a, "x") // a deadline that has passed comes before data
	note(b.SetDeadline(longAgo))
	note(l.SetDeadline(longAgo))
	useAll()
	note(b.SetDeadline(time.Time{}))
	expect(t, b, "x")
	note(a.CloseWrite())
	second(a.Write(p))
	second(b.Read(p))
	note(a.CloseRead())
	second(a.Read(p))
	for range 2 {
		note(b.Close())
		note(l.Close())
	}
	useAll()
	note(b.CloseRead())
	note(b.CloseWrite())
	note(b.SetDeadline(longAgo))
	note(b.SetReadDeadline(longAgo))
	note(b.SetWriteDeadline(longAgo))
	note(l.SetDeadline(longAgo))
	note(a.Close())
	return log.String()
}

func TestErrorsAndAddressesMatchPackageNet(t *testing.T) {
	eachNetwork(t, func(t *testing.T, network string) {
		want := transcript(t, native, network)
		eachWay(t, func(t *testing.T, m method, c caller) {
			c.run(func() {
				if got := transcript(t, m, network); got != want {
					t.Errorf("got:\n%s\nwant:\n%s", got, want)
				}
			})
		})
	})
}

func TestFailuresToListenAndDialMatchPackageNet(t *testing.T) {
	cancelled, cancel := context.WithCancel(context.Background())
	cancel()
	taken, absent := listen(t, native, "tcp").Addr().String(), freeAddress(t, "unix")
	failures := func(m method) string {
		_, inUse := m.listen("tcp", taken)
		_, malformed := m.dial(context.Background(), "tcp", "no port")
		_, missing := m.dial(context.Background(), "unix", absent)
		_, late := m.dial(cancelled, "tcp", taken)
		return fmt.Sprintln(inUse, malformed, missing, late)
	}
	want := failures(native)
	if strings.Contains(want, "<nil>") {
		t.Fatal("something did not fail:", want)
	}
	eachWay(t, func(t *testing.T, m method, c caller) {
		c.run(func() {
			if got := failures(m); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	})
}

package gmphttp_test

import (
	"bufio"
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmphttp"
)

// A site is a server on loopback whose handler runs in a group of one.
type site struct {
	*httptest.Server
	rt     *gmp.Runtime
	group  *gmp.Group
	logged lines
	served chan struct{} // a value each time the middleware ends
}

type lines chan string

func (l lines) Write(p []byte) (int, error) { l <- string(p); return len(p), nil }

func newSite(t *testing.T, handler http.HandlerFunc) *site {
	return newSiteWith(t, gmphttp.Middleware, handler)
}

// A maker is gmphttp.Middleware, or something of its shape.
type maker func(pick func(*http.Request) *gmp.Group) func(http.Handler) http.Handler

func newSiteWith(t *testing.T, middleware maker, handler http.HandlerFunc) *site {
	s := &site{logged: make(lines, 16), served: make(chan struct{}, 16)}
	var err error
	if s.rt, err = gmp.New(gmp.Config{Procs: 2}); err != nil {
		t.Fatal(err)
	}
	if s.group, err = s.rt.NewGroup(gmp.GroupConfig{MaxActive: 1, MaxQueued: 1}); err != nil {
		t.Fatal(err)
	}
	grouped := middleware(func(r *http.Request) *gmp.Group {
		if r.URL.Path == "/ungrouped" {
			return nil
		}
		return s.group
	})(handler)
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer func() { s.served <- struct{}{} }()
		if r.URL.Path == "/hurried" {
			ctx, cancel := context.WithTimeout(r.Context(), time.Millisecond)
			defer cancel()
			r = r.WithContext(ctx)
		}
		grouped.ServeHTTP(w, r)
	}))
	s.Config.ErrorLog = log.New(s.logged, "", 0)
	s.Config.SetKeepAlivesEnabled(false) // or the client would retry a broken request
	s.Start()
	t.Cleanup(func() {
		s.Close()
		if err := s.rt.Shutdown(context.Background()); err != nil {
			t.Error(err)
		}
	})
	return s
}

func (s *site) get(ctx context.Context, path string) (status int, body string, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.URL+path, nil)
	if err != nil {
		return 0, "", err
	}
	response, err := s.Client().Do(request)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return response.StatusCode, string(text), err
}

func (s *site) wantStatus(t *testing.T, path string, want int) {
	t.Helper()
	if status, _, err := s.get(t.Context(), path); status != want || err != nil {
		t.Errorf("%s: got %d, %v, want %d", path, status, err, want)
	}
}

// occupy takes the group's one place until the test ends.
func (s *site) occupy(t *testing.T) {
	if err := s.group.Go(func() { <-t.Context().Done() }); err != nil {
		t.Fatal(err)
	}
}

func (s *site) awaitQueued(n int) {
	for s.group.Stats().QueuedJobs != n {
		time.Sleep(200 * time.Microsecond)
	}
}

func TestRequestRunsInTheGroupThatIsPicked(t *testing.T) {
	s := newSite(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) })
	s.wantStatus(t, "/", http.StatusTeapot)
	s.wantStatus(t, "/ungrouped", http.StatusTeapot)
	if here, all := s.group.Stats().Spawned, s.rt.Stats().Spawned; here != 1 || all != 1 {
		t.Errorf("%d tasks, %d of them in the group", all, here)
	}
}

func TestRequestCancelledWhileQueuedFreesItsRoom(t *testing.T) {
	s := newSite(t, func(http.ResponseWriter, *http.Request) { t.Error("the handler ran") })
	s.occupy(t)
	ctx, cancel := context.WithCancel(t.Context())
	go s.get(ctx, "/")
	s.awaitQueued(1)
	cancel()
	<-s.served
	s.wantStatus(t, "/hurried", http.StatusServiceUnavailable)
	if stats := s.group.Stats(); stats.QueuedJobs != 0 || stats.Refused != 0 {
		t.Errorf("%d requests are queued, and %d found the queue full", stats.QueuedJobs, stats.Refused)
	}
}

// halfClose sends a request and closes the writing side. It returns a wait for the status.
func (s *site) halfClose(t *testing.T) (status func() int) {
	conn, err := net.Dial("tcp", s.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	io.WriteString(conn, "GET / HTTP/1.1\r\nHost: test\r\n\r\n")
	conn.(*net.TCPConn).CloseWrite()
	return func() int {
		defer conn.Close()
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		if err != nil {
			t.Fatal(err)
		}
		<-s.served
		return response.StatusCode
	}
}

func TestHalfClosedClientOfAnIdleGroupIsServed(t *testing.T) {
	gmphttp.SetHalfCloseTimes(t, 0, time.Hour)
	s := newSite(t, func(http.ResponseWriter, *http.Request) {})
	for range 200 {
		if status := s.halfClose(t)(); status != http.StatusOK {
			t.Fatalf("got %d", status)
		}
	}
}

func TestHalfClosedClientKeepsItsPlaceInTheQueue(t *testing.T) {
	gmphttp.SetHalfCloseTimes(t, time.Hour, time.Hour)
	s := newSite(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	release := gmp.NewChan[int](0)
	s.group.Go(func() { release.Recv() })
	status := s.halfClose(t)
	s.awaitQueued(1)
	s.wantStatus(t, "/", http.StatusServiceUnavailable) // the queue is still full
	release.Close()
	if got := status(); got != http.StatusOK {
		t.Errorf("got %d", got)
	}
}

func TestClientThatClosesLateLeavesABusyQueueWithNoGrace(t *testing.T) {
	gmphttp.SetHalfCloseTimes(t, -1, time.Hour)
	s := newSite(t, func(http.ResponseWriter, *http.Request) { t.Error("the handler ran") })
	s.occupy(t)
	if got := s.halfClose(t)(); got != http.StatusServiceUnavailable {
		t.Errorf("got %d", got)
	}
}

func TestRunningHandlerSeesCancellationAndIsWaitedFor(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	returned := false
	s := newSite(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
		gmp.Sleep(time.Millisecond)
		returned = true
	})
	s.get(ctx, "/")
	if <-s.served; !returned {
		t.Error("the middleware returned before its handler")
	}
}

func faultyHandler() { panic(errors.New("out of tea")) }

func TestAbnormalEndsReachTheServer(t *testing.T) {
	for name, c := range map[string]struct {
		end    func()
		logged []string
	}{
		"panic":            {faultyHandler, []string{"out of tea", "faultyHandler"}},
		"slice panic":      {func() { panic([]int{42}) }, []string{"[42]"}},
		"abort":            {func() { panic(http.ErrAbortHandler) }, nil},
		"abort in a child": {func() { gmp.Join(func() {}, func() { panic(http.ErrAbortHandler) }) }, nil},
		"Goexit":           {runtime.Goexit, nil},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, func(_ http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/bad" {
					c.end()
				}
			})
			if status, _, err := s.get(t.Context(), "/bad"); err == nil {
				t.Errorf("got status %d, want a broken connection", status)
			}
			// The server logs before it closes the connection.
			if len(s.logged) != min(len(c.logged), 1) {
				t.Fatalf("the server logged %d times", len(s.logged))
			}
			if len(c.logged) > 0 {
				entry := <-s.logged
				for _, want := range c.logged {
					if !strings.Contains(entry, want) {
						t.Errorf("the log lacks %q:\n%s", want, entry)
					}
				}
			}
			s.wantStatus(t, "/", http.StatusOK)
		})
	}
}

func TestHandlerCanFlushAndSetDeadlines(t *testing.T) {
	received := make(chan struct{})
	s := newSite(t, func(w http.ResponseWriter, _ *http.Request) {
		if err := http.NewResponseController(w).SetWriteDeadline(time.Time{}); err != nil {
			t.Error(err)
		}
		w.(http.Flusher).Flush()
		<-received
	})
	response, err := s.Client().Get(s.URL)
	if close(received); err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
}

func TestHandlerCanHijack(t *testing.T) {
	s := newSite(t, func(w http.ResponseWriter, _ *http.Request) {
		conn, _, err := w.(http.Hijacker).Hijack()
		if err != nil {
			t.Error(err)
			return
		}
		defer conn.Close()
		io.WriteString(conn, "HTTP/1.0 200 OK\r\n\r\nraw")
	})
	if _, body, err := s.get(t.Context(), "/"); body != "raw" || err != nil {
		t.Errorf("got %q, %v", body, err)
	}
}

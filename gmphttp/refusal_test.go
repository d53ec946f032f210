package gmphttp_test

import (
	"context"
	"errors"
	"math"
	"net/http"
	"testing"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmphttp"
	"github.com/gmp/gmp/internal/verify/rig"
)

func configured(c gmphttp.Config) maker {
	return func(pick func(*http.Request) *gmp.Group) func(http.Handler) http.Handler {
		c.Pick = pick
		return c.Wrap
	}
}

func unreachable(t *testing.T) http.HandlerFunc {
	return func(http.ResponseWriter, *http.Request) { t.Error("the handler ran") }
}

func (s *site) fill(t *testing.T) {
	s.occupy(t)
	s.occupy(t)
}

func (s *site) wantAnswer(t *testing.T, path string, status int, retryAfter string) {
	t.Helper()
	response, err := s.Client().Get(s.URL + path)
	rig.Check(t, err)
	defer response.Body.Close()
	if got := response.Header.Get("Retry-After"); response.StatusCode != status || got != retryAfter {
		t.Errorf("got %d with Retry-After %q, want %d with %q", response.StatusCode, got, status, retryAfter)
	}
}

var refusals = map[string]struct {
	cause      func(*site, *testing.T)
	path       string
	err        error
	retryAfter string
}{
	"full":      {(*site).fill, "/", gmp.ErrFull, "1"},
	"closed":    {func(s *site, _ *testing.T) { s.group.Close() }, "/", gmp.ErrClosed, ""},
	"shut down": {func(s *site, t *testing.T) { s.rt.Shutdown(t.Context()) }, "/", gmp.ErrClosed, ""},
	"deadline":  {(*site).occupy, "/hurried", context.DeadlineExceeded, ""},
}

func TestRefusedRequestGets503(t *testing.T) {
	for name, c := range refusals {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, unreachable(t))
			c.cause(s, t)
			s.wantAnswer(t, c.path, http.StatusServiceUnavailable, c.retryAfter)
		})
	}
}

func TestRefuseIsToldWhyAndWritesTheResponse(t *testing.T) {
	for name, c := range refusals {
		t.Run(name, func(t *testing.T) {
			s := newSiteWith(t, configured(gmphttp.Config{Refuse: func(w http.ResponseWriter, r *http.Request, err error) {
				if !errors.Is(err, c.err) || r.URL.Path != c.path {
					t.Errorf("%s: %v, want %s: %v", r.URL.Path, err, c.path, c.err)
				}
				w.WriteHeader(http.StatusTooManyRequests)
			}}), unreachable(t))
			c.cause(s, t)
			s.wantAnswer(t, c.path, http.StatusTooManyRequests, c.retryAfter)
		})
	}
}

func TestRetryAfterIsInWholeSecondsRoundedUp(t *testing.T) {
	for delay, want := range map[time.Duration]string{
		-1:              "",
		0:               "1",
		1:               "1",
		time.Second:     "1",
		time.Second + 1: "2",
		time.Minute:     "60",
		math.MaxInt64:   "9223372037",
	} {
		t.Run(delay.String(), func(t *testing.T) {
			s := newSiteWith(t, configured(gmphttp.Config{RetryAfter: delay}), unreachable(t))
			s.fill(t)
			s.wantAnswer(t, "/", http.StatusServiceUnavailable, want)
		})
	}
}

func TestRefuseCanChangeRetryAfter(t *testing.T) {
	s := newSiteWith(t, configured(gmphttp.Config{Refuse: func(w http.ResponseWriter, _ *http.Request, _ error) {
		w.Header().Set("Retry-After", "7")
		w.WriteHeader(http.StatusTooManyRequests)
	}}), unreachable(t))
	s.fill(t)
	s.wantAnswer(t, "/", http.StatusTooManyRequests, "7")
}

func TestHandlersOwn503IsNoRefusal(t *testing.T) {
	s := newSiteWith(t, configured(gmphttp.Config{Refuse: func(_ http.ResponseWriter, _ *http.Request, err error) {
		t.Errorf("refused: %v", err)
	}}), func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	s.wantAnswer(t, "/", http.StatusServiceUnavailable, "")
}

func TestMisuseIsFoundBeforeAnyRequest(t *testing.T) {
	inPlace := func(*http.Request) *gmp.Group { return nil }
	for want, misuse := range map[string]func(){
		"gmphttp: Middleware of a nil function":    func() { gmphttp.Middleware(nil) },
		"gmphttp: Config.Pick is nil":              func() { gmphttp.Config{}.Wrap(http.NotFoundHandler()) },
		"gmphttp: Middleware around a nil handler": func() { gmphttp.Middleware(inPlace)(nil) },
	} {
		t.Run(want, func(t *testing.T) {
			defer func() {
				if got := recover(); got != want {
					t.Errorf("panicked with %v", got)
				}
			}()
			misuse()
		})
	}
}

package suites

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Each test fails in some schedules: two handlers lose an update, which is also a race in the second.
const servers = `package example

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
)

func visitTwice(t *testing.T, server *httptest.Server) {
	defer server.Close()
	var wg sync.WaitGroup
	for range 2 {
		wg.Go(func() {
			response, err := server.Client().Get(server.URL)
			if err != nil {
				panic(err)
			}
			io.Copy(io.Discard, response.Body)
			response.Body.Close()
		})
	}
	wg.Wait()
}

func loseUpdate(t *testing.T, start func(http.Handler) *httptest.Server) {
	var visits atomic.Int32
	visitTwice(t, start(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { visits.Store(visits.Load() + 1) })))
	if visits.Load() != 2 {
		t.Error("lost a visit")
	}
}

func TestPlain(t *testing.T) { loseUpdate(t, httptest.NewServer) }

func TestTLS(t *testing.T) { loseUpdate(t, httptest.NewTLSServer) }

func TestRace(t *testing.T) {
	visits := 0
	visitTwice(t, httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { visits++ })))
}
`

var replayToken = regexp.MustCompile(`--replay (\S+)`)

// TestReplays runs a thousand, of twenty tokens, each in a process of its own.
func TestReplays(t *testing.T) {
	s := begin(t, "replays")
	dir := s.module("servers_test.go", servers)
	binary := filepath.Join(dir, "replay.exe")
	for _, c := range []struct{ test, race, verdict string }{
		{"TestPlain", "-race=false", "failed"}, {"TestTLS", "-race=false", "failed"}, {"TestPlain", "-race", "failed"}, {"TestRace", "-race", "data race"},
	} {
		for seed := range 5 {
			name := fmt.Sprint(c.test, " ", c.race, " --seed ", seed)
			found := s.gmpTest(dir, c.race, "--for", "2m", "--seed", fmt.Sprint(seed), "-run", c.test)[0].output
			token := replayToken.FindStringSubmatch(found)
			if token == nil {
				s.tally(name, found)
				continue
			}
			s.must(dir, s.gmp, "test", "-c", "-o", binary, c.race, "--replay", token[1], "-run", c.test)
			each(make([]struct{}, 50), func(struct{}) {
				out, _ := s.run(dir, binary)
				if strings.Contains(out, c.verdict+", in a replay") {
					out = ""
				} else {
					out = "it printed:\n" + out
				}
				s.tally(name, out)
			})
		}
	}
}

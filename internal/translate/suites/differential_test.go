package suites

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Each gets a module: client-go needs another gorilla/websocket than the first has, and ratelimit's tests need an older
// benbjohnson/clock than the third has. coder/websocket is left out, since one of its tests dials a public server.
var comparedModules = []struct{ versions, packages string }{
	{
		"github.com/oklog/run@v1.2.0 github.com/sourcegraph/conc@v0.3.0 github.com/destel/rill@v0.9.0 github.com/jellydator/ttlcache/v3@v3.4.1 " +
			"github.com/jackc/puddle/v2@v2.2.4 github.com/hashicorp/golang-lru/v2@v2.0.7 github.com/cenkalti/backoff/v5@v5.0.3 " +
			"github.com/sony/gobreaker/v2@v2.4.0 github.com/panjf2000/ants/v2@v2.12.1 github.com/hashicorp/yamux@v0.1.2 " +
			"github.com/gorilla/websocket@v1.5.3 github.com/hashicorp/raft@v1.7.3",
		"github.com/oklog/run github.com/sourcegraph/conc/... github.com/destel/rill/... github.com/jellydator/ttlcache/v3 " +
			"github.com/jackc/puddle/v2/... github.com/hashicorp/golang-lru/v2/... github.com/cenkalti/backoff/v5 " +
			"github.com/sony/gobreaker/v2 github.com/panjf2000/ants/v2/... github.com/hashicorp/yamux " +
			"github.com/gorilla/websocket github.com/hashicorp/raft",
	},
	{"k8s.io/client-go@v0.37.2", "k8s.io/client-go/util/workqueue k8s.io/client-go/tools/cache"},
	{
		"github.com/avast/retry-go/v4@v4.7.0 github.com/benbjohnson/clock@v1.3.5 github.com/jonboulle/clockwork@v0.5.0 " +
			"github.com/patrickmn/go-cache@v2.1.0+incompatible github.com/robfig/cron/v3@v3.0.1 github.com/eapache/go-resiliency@v1.7.0 " +
			"go.uber.org/goleak@v1.3.0 golang.org/x/time@v0.16.0 golang.org/x/net@v0.64.0 golang.org/x/sync@v0.25.0",
		"github.com/avast/retry-go/v4 github.com/benbjohnson/clock github.com/jonboulle/clockwork " +
			"github.com/patrickmn/go-cache github.com/robfig/cron/v3 github.com/eapache/go-resiliency/... " +
			"go.uber.org/goleak golang.org/x/time/rate golang.org/x/net/netutil golang.org/x/sync/...",
	},
	{"go.uber.org/ratelimit@v0.3.1", "go.uber.org/ratelimit"},
}

// requiring returns the folder of a new module that can test the packages.
func (s *suite) requiring(versions, packages string) string {
	dir := s.TempDir()
	s.must(dir, "go", "mod", "init", "suites")
	s.must(dir, append([]string{"go", "get"}, strings.Fields(versions)...)...)
	s.must(dir, append([]string{"go", "list", "-mod=mod", "-test", "-deps"}, strings.Fields(packages)...)...)
	return dir
}

// TestDifferential logs each test whose verdict differs. Which those are depends on how many schedules there was time
// for, and on the tests' own flakiness under go test, so it fails only if gmp has lost a test.
func TestDifferential(t *testing.T) {
	s := begin(t, "differential")
	differential := filepath.Join(t.TempDir(), "differential.exe")
	s.must("", "go", "build", "-o", differential, "github.com/gmp/gmp/internal/verify/differential")
	total := regexp.MustCompile(`(?m)^[1-9]\d* tests, `)
	for _, m := range comparedModules {
		dir := s.requiring(m.versions, m.packages)
		for pkg := range strings.FieldsSeq(m.packages) {
			// Examples are left out, since one of them dials a public server.
			out, _ := s.run(dir, differential, "-gmp", s.gmp, "-explore", "--for 200ms --schedules 200", "--", "-run", "^Test", "-short", pkg)
			failure := ""
			if t.Logf("%s\n%s", pkg, out); !total.MatchString(out) || strings.Contains(out, "\tnone\t") {
				failure = out
			}
			s.tally(pkg, failure)
		}
	}
}

func TestConnectionsConform(t *testing.T) {
	s := begin(t, "nettest")
	const pkg = "golang.org/x/net/nettest"
	for _, r := range s.gmpTest(s.requiring("golang.org/x/net@v0.64.0", pkg), "--schedules", "20", "-run", "TestTestConn/(TCP|UnixPipe)$", pkg) {
		s.tally(r.name, unlessExplored(r))
	}
}

func unlessExplored(r testResult) (failure string) {
	if r.action != "pass" || strings.Contains(r.output, "UNCONTROLLED") {
		return r.output
	}
	return ""
}

func TestRaftExample(t *testing.T) {
	s := begin(t, "raft")
	dir := filepath.Join("..", "..", "..", "examples", "raft")
	s.tally("sound", unlessExplored(s.gmpTest(dir, "--schedules", "20", ".")[0]))
	failure := s.gmpTest(dir, "--schedules", "200", ".", "-stale-reads")[0].output
	if strings.Contains(failure, "cannot be put in one order") && replayCommand.MatchString(failure) {
		failure = ""
	}
	s.tally("stale reads", failure)
}

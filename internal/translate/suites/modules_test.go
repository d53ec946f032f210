package suites

import (
	"strings"
	"testing"
)

func TestModules(t *testing.T) {
	s := begin(t, "modules")
	dir := t.TempDir()
	s.must(dir, "go", "mod", "init", "suites")
	s.must(dir, "go", "get", "golang.org/x/sync@v0.25.0", "github.com/eapache/go-resiliency@v1.7.0", "github.com/robfig/cron/v3@v3.0.1")
	results := s.gmpTest(dir, "--schedules", "1", "-timeout", "2m",
		"golang.org/x/sync/...", "github.com/eapache/go-resiliency/...", "github.com/robfig/cron/v3")
	for _, r := range results {
		failure := unlessExplored(r)
		if strings.HasPrefix(r.name, "Test") || failure != "" {
			s.tally(r.pkg+"."+r.name, failure)
		}
	}
}

package main

import (
	"path/filepath"
	"strings"
	"testing"
)

// The scripts in test/command try every subcommand and flag. This is only the first path
// that a user takes.
func TestBenchTraceAndViewWorkTogether(t *testing.T) {
	trace := filepath.Join(t.TempDir(), "sieve.trace")
	for _, step := range []struct {
		args []string
		want string
	}{
		{[]string{"bench", "pingpong", "--size", "100", "--count", "1"}, "every result checked"},
		{[]string{"bench", "sieve", "--size", "50", "--trace", trace}, "Wrote"},
		{[]string{"view", trace, "--summary"}, "chan receive @ workload."},
		{[]string{"demo", "steal"}, "steals from P0: 1 of 3"},
	} {
		var out strings.Builder
		cmd := newRootCommand()
		cmd.SetArgs(step.args)
		cmd.SetOut(&out)
		cmd.SetErr(&out)
		if err := cmd.Execute(); err != nil || !strings.Contains(out.String(), step.want) {
			t.Fatalf("gmp %v gave %v, without %q:\n%s", step.args, err, step.want, &out)
		}
	}
}

package suites

import (
	"strings"
	"testing"
)

// standardPackages are users of sync, of goroutines or of long loops.
const standardPackages = "bufio compress/... context crypto/tls database/sql encoding/json io io/fs log/slog " +
	"net/http net/http/httptest net/http/httputil net/rpc os/signal sort sync text/template"

func TestStandardLibrary(t *testing.T) {
	s := begin(t, "standard")
	for pattern := range strings.FieldsSeq(standardPackages) {
		t.Run(pattern, func(t *testing.T) {
			counts := map[string]int{}
			for _, r := range s.gmpTest(t.TempDir(), "--real-time", "-short", "-timeout", "4m", pattern) {
				if counts[r.action]++; r.action == "fail" {
					s.tally(r.pkg+"."+r.name, r.output)
				} else if r.action == "pass" {
					s.tally(r.pkg+"."+r.name, "")
				}
			}
			t.Log(counts)
		})
	}
}

package suites

import (
	"regexp"
	"strconv"
	"testing"
)

const explored = `package example

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

func TestSmall(t *testing.T) {
	var mu sync.Mutex
	var wg sync.WaitGroup
	n := 0
	for range 3 {
		wg.Go(func() {
			mu.Lock()
			defer mu.Unlock()
			n++
		})
	}
	if wg.Wait(); n != 3 {
		t.Error(n)
	}
}

func TestRequest(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, "hello") }))
	defer server.Close()
	response, err := server.Client().Get(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); string(body) != "hello" {
		t.Error(body)
	}
}
`

var schedulesPassed = regexp.MustCompile(`gmp: passed (\d+) schedules`)

// BenchmarkExploring counts the schedules that gmp test runs in a second.
func BenchmarkExploring(b *testing.B) {
	s := newSuite(b)
	dir := s.module("explored_test.go", explored)
	for _, test := range []string{"Small", "Request"} {
		b.Run(test, func(b *testing.B) {
			var rates []float64
			for b.Loop() {
				output := s.gmpTest(dir, "--for", "2s", "-run", test)[0].output
				passed := schedulesPassed.FindStringSubmatch(output)
				if passed == nil {
					b.Fatal(output)
				}
				n, _ := strconv.ParseFloat(passed[1], 64)
				rates = append(rates, n/2)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(rates), "schedules/s")
		})
	}
}

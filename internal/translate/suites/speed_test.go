package suites

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// BenchmarkTranslated runs one program as go and as gmp build it, in alternation, and
// reports the median time of each.
func BenchmarkTranslated(b *testing.B) {
	s := newSuite(b)
	programs := s.buildBoth("./testdata/speed")
	for workload := range strings.FieldsSeq("ping-pong sieve spawn skynet buffered select timeout mutex arithmetic sort") {
		b.Run(workload, func(b *testing.B) {
			var times [2][]float64
			for b.Loop() {
				var results [2]string
				for i, program := range programs {
					var ns float64
					out, err := s.run("", program, workload)
					if _, scanErr := fmt.Sscan(out, &results[i], &ns); err != nil || scanErr != nil {
						b.Fatal(err, out)
					}
					times[i] = append(times[i], ns/1e6)
				}
				if results[0] != results[1] {
					b.Fatal("the results differ:", results)
				}
			}
			native, translated := median(times[0]), median(times[1])
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(native, "go-ms")
			b.ReportMetric(translated, "gmp-ms")
			b.ReportMetric(medianRatio(times[0], times[1]), "ratio")
		})
	}
}

// BenchmarkCommands times the go command and gmp: a test that has been built before, and
// a build of a server with empty caches.
func BenchmarkCommands(b *testing.B) {
	s := newSuite(b)
	dir := s.module("tiny_test.go", "package tiny\n\nimport \"testing\"\n\nfunc TestTiny(*testing.T) {}\n")
	test := [2][]string{{"go", "test", "-count=1"}, {s.gmp, "test", "--schedules=1"}}
	b.Run("warm-test", func(b *testing.B) {
		s.must(dir, test[0]...)
		s.must(dir, test[1]...)
		compareTimes(b, func(i int) { s.must(dir, test[i]...) })
	})
	for name, source := range map[string]string{"hello": `import "fmt"; func main() { fmt.Println() }`, "server": `import "net/http"; func main() { http.Serve(nil, nil) }`} {
		dir := s.module("main.go", "package main; "+source)
		b.Run("cold-"+name, func(b *testing.B) {
			compareTimes(b, func(i int) {
				b.Setenv("GOCACHE", b.TempDir())
				s.must(dir, test[i][0], "build", "-o", "program.exe")
			})
		})
	}
}

func compareTimes(b *testing.B, run func(i int)) {
	var times [2][]float64
	for b.Loop() {
		for i := range times {
			start := time.Now()
			run(i)
			times[i] = append(times[i], time.Since(start).Seconds())
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(times[0]), "go-s")
	b.ReportMetric(median(times[1]), "gmp-s")
}

// buildBoth returns the package as go builds it, and as gmp does.
func (s *suite) buildBoth(pkg string, gmpFlags ...string) [2]string {
	dir := s.TempDir()
	programs := [2]string{filepath.Join(dir, "native.exe"), filepath.Join(dir, "translated.exe")}
	s.must("", "go", "build", "-o", programs[0], pkg)
	s.must("", slices.Concat([]string{s.gmp, "build", "-o", programs[1]}, gmpFlags, []string{pkg})...)
	return programs
}

// medianRatio is over pairs that were measured one after the other.
func medianRatio(a, b []float64) float64 {
	ratios := make([]float64, len(a))
	for i := range ratios {
		ratios[i] = a[i] / b[i]
	}
	return median(ratios)
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

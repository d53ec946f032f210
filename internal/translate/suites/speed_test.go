package suites

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// BenchmarkTranslated runs one program as go and as gmp build it, in alternation, and
// reports the median time of each.
func BenchmarkTranslated(b *testing.B) {
	s := newSuite(b)
	dir := b.TempDir()
	programs := [2]string{filepath.Join(dir, "native.exe"), filepath.Join(dir, "translated.exe")}
	s.must("", "go", "build", "-o", programs[0], "./testdata/speed")
	s.must("", s.gmp, "build", "-o", programs[1], "./testdata/speed")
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
			b.ReportMetric(translated/native, "gmp/go")
		})
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

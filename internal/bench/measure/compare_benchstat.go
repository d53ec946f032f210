package measure

import (
	"bytes"
	"fmt"
	"io"
	"strings"
)

// WriteBenchstat writes every sample in Go's benchmark format. "benchstat -col /on"
// then sets the policies beside goroutines. Settings are in the header and not in
// the names, so that two files made with different settings can be compared.
func (c *Comparison) WriteBenchstat(w io.Writer) error {
	var out bytes.Buffer
	h := c.Host
	fmt.Fprintf(&out, "goos: %s\ngoarch: %s\ncpu: %s\ncores: %d\ngo: %s\n", h.OS, h.Arch, h.CPU, h.Cores, h.GoVersion)
	// Not "key: value", for benchstat would refuse to pair files that differ in it.
	fmt.Fprintf(&out, "# %s engine, %s\n", h.Engine, c.settings())
	for _, r := range c.Results {
		name := strings.ToUpper(r.Workload[:1]) + r.Workload[1:]
		writeSamples := func(on string, t Timing) {
			for _, sample := range t.Samples {
				fmt.Fprintf(&out, "Benchmark%s/size=%d/on=%s-%d 1 %d ns/op\n", name, r.Size, on, r.Procs, sample.Nanoseconds())
			}
		}
		writeSamples("goroutines", r.Goroutines)
		for _, cell := range r.Cells {
			if cell.Skipped != "" {
				fmt.Fprintf(&out, "# %s is skipped under %s: %s\n", r.Workload, cell.Policy, cell.Skipped)
				continue
			}
			writeSamples(cell.Policy.String(), cell.Time)
		}
	}
	_, err := out.WriteTo(w)
	return err
}

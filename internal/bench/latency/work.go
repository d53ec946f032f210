package latency

import (
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"io"
	"sync/atomic"
)

// A work is a computation that passes its data through an io.Writer, which is
// where a way of cooperating can be put in.
type work struct {
	name    string
	prepare func() worker // allocates, before any clock starts
}

// A worker computes until stop is set, and returns the bytes that it got through.
type worker func(through func(io.Writer) io.Writer, stop *atomic.Bool) (int64, error)

var (
	noWork  = work{name: "none"}
	hashing = work{"hashing", prepareHashing}
	exports = work{"exports", prepareExports}
)

func prepareHashing() worker {
	block := make([]byte, 64<<10)
	return func(through func(io.Writer) io.Writer, stop *atomic.Bool) (int64, error) {
		counted := &counter{w: through(sha256.New())}
		for !stop.Load() {
			if _, err := counted.Write(block); err != nil {
				return 0, err
			}
		}
		return counted.bytes, nil
	}
}

func prepareExports() worker {
	compressed := gzip.NewWriter(io.Discard)
	compressed.Write(make([]byte, 64<<10)) // makes its tables and window, and touches their pages
	compressed.Reset(io.Discard)
	return func(through func(io.Writer) io.Writer, stop *atomic.Bool) (int64, error) {
		defer compressed.Reset(io.Discard)
		counted := &counter{w: through(compressed)}
		encoder := json.NewEncoder(counted)
		for id := 0; !stop.Load(); id++ {
			row := newOrder(id)
			if err := encoder.Encode(&row); err != nil {
				return 0, err
			}
		}
		return counted.bytes, compressed.Close() // what is still buffered is not done yet
	}
}

type counter struct {
	w     io.Writer
	bytes int64
	_     [128]byte // keeps other workers' counters off its cache line
}

func (c *counter) Write(p []byte) (int, error) {
	c.bytes += int64(len(p))
	return c.w.Write(p)
}

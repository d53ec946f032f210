package latency

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"io"
	"runtime"
	"sync"
	"time"

	"github.com/gmp/gmp/internal/bench/measure"
)

const (
	// spacing is the mean time between arrivals.
	spacing = 20 * time.Millisecond
	// leadIn lets the background start before the first arrival.
	leadIn = 50 * time.Millisecond

	// DefaultRequests is the usual length of a schedule. The client has as many
	// connections, so that no request of it waits behind another.
	DefaultRequests = 150
	// MaxRequests bounds a schedule.
	MaxRequests = int(MaxWindow / spacing)
)

// A schedule is one row's requests, which are due whatever became of those before.
// The reply to it is their latencies, each from when it was due.
type schedule struct {
	Port     int
	Requests int
	Checksum uint32 // of the right response body
}

// arrivals returns when each request is due, which is the same for every row. Each is at
// a random moment of its own interval, so as not to fall into step with the server's scheduler.
func (s schedule) arrivals() []time.Duration {
	due, random := make([]time.Duration, s.Requests), seeded()
	for i := range due {
		due[i] = leadIn + time.Duration(i)*spacing + time.Duration(random.Int64N(int64(spacing)))
	}
	return due
}

// ServeSchedules is the client process of the table of libraries: it sends each
// schedule that it reads from in, to loopback only, until in ends.
func ServeSchedules(in io.Reader, out io.Writer) error {
	runtime.GOMAXPROCS(1) // spinning threads would take time from the server
	pool := make([]connection, DefaultRequests)
	return measure.AnswerEach(in, out, func(s schedule) ([]time.Duration, error) {
		if s.Requests < 1 || s.Requests > MaxRequests {
			return nil, fmt.Errorf("a schedule of %d requests is out of bounds", s.Requests)
		}
		return s.send(pool[:min(len(pool), s.Requests)])
	})
}

func (s schedule) send(pool []connection) ([]time.Duration, error) {
	due := s.arrivals()
	for i := range pool {
		if err := pool[i].open(s.Port, time.Now().Add(due[len(due)-1]+timeout)); err != nil {
			return nil, err
		}
	}
	latencies, errs := make([]time.Duration, len(due)), make([]error, len(pool))
	var senders sync.WaitGroup
	start := time.Now()
	for c := range pool {
		senders.Go(func() {
			for i := c; i < len(due) && errs[c] == nil; i += len(pool) {
				arrival := start.Add(due[i])
				time.Sleep(time.Until(arrival))
				errs[c] = s.request(&pool[c])
				latencies[i] = time.Since(arrival)
			}
		})
	}
	senders.Wait()
	return latencies, cmp.Or(errs...)
}

func (s schedule) request(c *connection) error {
	body := crc32.NewIEEE()
	if err := c.get(body); err != nil {
		return err
	}
	if body.Sum32() != s.Checksum {
		return fmt.Errorf("the response has checksum %08x: want %08x", body.Sum32(), s.Checksum)
	}
	return nil
}

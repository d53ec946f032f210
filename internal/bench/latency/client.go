package latency

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/gmp/gmp/internal/bench/measure"
)

const (
	// connections is enough that a slow reply seldom delays the next request.
	connections = 32
	// timeout is how long after its window a burst may end.
	timeout = 30 * time.Second

	// MaxRate and MaxWindow bound a burst.
	MaxRate   = 10_000
	MaxWindow = time.Minute
)

func loopback(port int) *net.TCPAddr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port} }

// A burst is one turn's requests. The reply to it is their latencies.
type burst struct {
	Port   int
	Window time.Duration
	Rate   int
}

// ServeClient is the client process: it sends each burst that it reads from in,
// to loopback only, until in ends.
func ServeClient(in io.Reader, out io.Writer) error {
	runtime.GOMAXPROCS(1) // spinning threads would take time from the server
	var pool [connections]connection
	return measure.AnswerEach(in, out, func(b burst) ([]time.Duration, error) {
		if b.Rate < 1 || b.Rate > MaxRate || b.Window <= 0 || b.Window > MaxWindow {
			return nil, fmt.Errorf("a burst of %d requests a second for %v is out of bounds", b.Rate, b.Window)
		}
		var latencies [connections][]time.Duration
		var errs [connections]error
		var senders sync.WaitGroup
		start := time.Now()
		for i := range pool {
			senders.Go(func() { latencies[i], errs[i] = pool[i].send(b, start, i) })
		}
		senders.Wait()
		return slices.Concat(latencies[:]...), errors.Join(errs[:]...)
	})
}

// A connection speaks HTTP directly: http.Client would add its own goroutines'
// wake-ups to every reading.
type connection struct {
	conn    net.Conn
	replies *bufio.Reader
}

// send makes its share of b's requests. Each is at a random moment of its own
// interval, so as not to fall into step with the server's scheduler.
func (c *connection) send(b burst, start time.Time, index int) (latencies []time.Duration, err error) {
	if err := c.open(b.Port, start.Add(b.Window+timeout)); err != nil {
		return nil, err
	}
	interval := time.Second / time.Duration(b.Rate)
	for due := time.Duration(index) * interval; due < b.Window; due += connections * interval {
		time.Sleep(time.Until(start.Add(due + rand.N(interval))))
		sent := time.Now()
		if err := c.get(io.Discard); err != nil {
			return nil, err
		}
		latencies = append(latencies, time.Since(sent))
	}
	return latencies, nil
}

// open dials, the first time, and makes the connection fail after until.
func (c *connection) open(port int, until time.Time) (err error) {
	if c.conn == nil {
		if c.conn, err = net.DialTimeout("tcp", loopback(port).String(), timeout); err != nil {
			return err
		}
		c.replies = bufio.NewReader(c.conn)
	}
	return c.conn.SetDeadline(until)
}

func (c *connection) get(body io.Writer) error {
	if _, err := io.WriteString(c.conn, "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"); err != nil {
		return err
	}
	response, err := http.ReadResponse(c.replies, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the server answered %s", response.Status)
	}
	_, err = io.Copy(body, response.Body)
	return err
}

package latency

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"time"
)

const (
	// connections is enough that a slow reply seldom delays the next request.
	connections = 32
	// patience is how long after its window a burst may end.
	patience = 30 * time.Second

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

// A client is the parent's end of the client process.
type client struct {
	cmd     *exec.Cmd
	bursts  io.WriteCloser
	replies *json.Decoder
}

func startClient(cmd *exec.Cmd) (*client, error) {
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	cmd.Stderr = os.Stderr
	return &client{cmd, in, json.NewDecoder(out)}, cmd.Start()
}

func (c *client) send(b burst) (latencies []time.Duration, err error) {
	if err = json.NewEncoder(c.bursts).Encode(b); err == nil {
		err = c.replies.Decode(&latencies)
	}
	if err != nil {
		return nil, fmt.Errorf("the client process failed: %w", err)
	}
	return latencies, nil
}

func (c *client) stop() error { return errors.Join(c.bursts.Close(), c.cmd.Wait()) }

// ServeClient is the client process: it sends each burst that it reads from in,
// to loopback only, until in ends.
func ServeClient(in io.Reader, out io.Writer) error {
	runtime.GOMAXPROCS(1) // spinning threads would take time from the server
	var pool [connections]connection
	for bursts := json.NewDecoder(in); bursts.More(); {
		var b burst
		if err := bursts.Decode(&b); err != nil {
			return fmt.Errorf("reading a burst: %w", err)
		}
		if b.Rate < 1 || b.Rate > MaxRate || b.Window <= 0 || b.Window > MaxWindow {
			return fmt.Errorf("a burst of %d requests a second for %v is out of bounds", b.Rate, b.Window)
		}
		var latencies [connections][]time.Duration
		var errs [connections]error
		var senders sync.WaitGroup
		start := time.Now()
		for i := range pool {
			senders.Go(func() { latencies[i], errs[i] = pool[i].send(b, start, i) })
		}
		senders.Wait()
		if err := errors.Join(errs[:]...); err != nil {
			return err
		}
		if err := json.NewEncoder(out).Encode(slices.Concat(latencies[:]...)); err != nil {
			return err
		}
	}
	return nil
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
	if c.conn == nil {
		if c.conn, err = net.DialTimeout("tcp", loopback(b.Port).String(), patience); err != nil {
			return nil, err
		}
		c.replies = bufio.NewReader(c.conn)
	}
	if err := c.conn.SetDeadline(start.Add(b.Window + patience)); err != nil {
		return nil, err
	}
	interval := time.Second / time.Duration(b.Rate)
	for due := time.Duration(index) * interval; due < b.Window; due += connections * interval {
		time.Sleep(time.Until(start.Add(due + rand.N(interval))))
		sent := time.Now()
		if err := c.get(); err != nil {
			return nil, err
		}
		latencies = append(latencies, time.Since(sent))
	}
	return latencies, nil
}

func (c *connection) get() error {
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
	_, err = io.Copy(io.Discard, response.Body)
	return err
}

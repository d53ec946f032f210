package suites

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

const (
	libraries = "gzip png json regexp sort bcrypt"
	window    = 2 * time.Second
	spacing   = 4 * time.Millisecond
)

// BenchmarkBesideLibraries times requests while a light group keeps every core busy.
func BenchmarkBesideLibraries(b *testing.B) {
	s := newSuite(b)
	programs := s.buildBoth("./testdata/service", "--group=background=.../background,weight=1")
	for work := range strings.FieldsSeq("none " + libraries) {
		b.Run(work, func(b *testing.B) {
			var latencies, rates [2][]float64
			for b.Loop() {
				for i, program := range programs {
					s.serve(program, work, func(address string) {
						c := s.dial(address)
						latencies[i] = append(latencies[i], c.pace()...)
						rates[i] = append(rates[i], c.rate())
					})
				}
			}
			b.ReportMetric(0, "ns/op")
			for i, name := range []string{"go", "gmp"} {
				slices.Sort(latencies[i])
				b.ReportMetric(median(latencies[i]), name+"-p50-ms")
				b.ReportMetric(latencies[i][len(latencies[i])*99/100], name+"-p99-ms")
			}
			if work != "none" {
				b.ReportMetric(medianRatio(rates[1], rates[0]), "work-done")
			}
		})
	}
}

// BenchmarkLibrariesAlone compares the jobs that are done in a second, with no group and no request.
func BenchmarkLibrariesAlone(b *testing.B) {
	s := newSuite(b)
	programs := s.buildBoth("./testdata/service")
	for work := range strings.FieldsSeq(libraries) {
		b.Run(work, func(b *testing.B) {
			s.compareRates(b, programs, work, func(address string) float64 {
				time.Sleep(window)
				return s.dial(address).rate()
			})
		})
	}
}

// BenchmarkHello compares the requests that are answered in a second.
func BenchmarkHello(b *testing.B) {
	s := newSuite(b)
	programs := s.buildBoth("./testdata/service")
	for _, connections := range []int{1, 64} {
		b.Run(fmt.Sprint(connections), func(b *testing.B) {
			s.compareRates(b, programs, "none", func(address string) float64 {
				var answered atomic.Int64
				var clients sync.WaitGroup
				start := time.Now()
				for range connections {
					c := s.dial(address)
					clients.Go(func() {
						for time.Since(start) < window && c.hello() {
							answered.Add(1)
						}
					})
				}
				clients.Wait()
				return float64(answered.Load()) / time.Since(start).Seconds()
			})
		})
	}
}

func (s *suite) compareRates(b *testing.B, programs [2]string, work string, measure func(address string) float64) {
	var rates [2][]float64
	for b.Loop() {
		for i, program := range programs {
			s.serve(program, work, func(address string) { rates[i] = append(rates[i], measure(address)) })
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(rates[0]), "go/s")
	b.ReportMetric(median(rates[1]), "gmp/s")
	b.ReportMetric(medianRatio(rates[1], rates[0]), "ratio")
}

func (s *suite) serve(program, work string, use func(address string)) {
	cmd := exec.CommandContext(s.Context(), program, work)
	cmd.Stderr = s.Output()
	in, err := cmd.StdinPipe()
	s.check(err)
	out, err := cmd.StdoutPipe()
	s.check(err)
	s.check(cmd.Start())
	var address string
	_, err = fmt.Fscanln(out, &address)
	s.check(err)
	use(address)
	in.Close()
	s.check(cmd.Wait())
}

// A client has one connection and no goroutine, so that it takes little of the cores that it shares.
type client struct {
	*suite
	conn    net.Conn
	replies *bufio.Reader
}

func (s *suite) dial(address string) client {
	conn, err := net.Dial("tcp", address)
	s.check(err)
	s.Cleanup(func() { conn.Close() })
	conn.SetDeadline(time.Now().Add(time.Minute))
	return client{s, conn, bufio.NewReader(conn)}
}

func (c client) get(path string) string {
	io.WriteString(c.conn, "GET "+path+" HTTP/1.1\r\nHost: service\r\n\r\n")
	reply, err := http.ReadResponse(c.replies, nil)
	if err != nil {
		return err.Error()
	}
	body, _ := io.ReadAll(reply.Body)
	return string(body)
}

func (c client) hello() bool {
	reply := c.get("/")
	if reply != "hello" {
		c.Error("the reply is", reply)
	}
	return reply == "hello"
}

func (c client) rate() float64 {
	rate, err := strconv.ParseFloat(c.get("/rate"), 64)
	c.check(err)
	return rate
}

// pace returns the times of requests in milliseconds, each from when it was sent.
func (c client) pace() (latencies []float64) {
	for start := time.Now(); time.Since(start) < window; time.Sleep(spacing) {
		sent := time.Now()
		if !c.hello() {
			c.FailNow()
		}
		latencies = append(latencies, time.Since(sent).Seconds()*1000)
	}
	return latencies
}

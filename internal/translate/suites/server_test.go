package suites

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const natsServer = "github.com/nats-io/nats-server/v2"

// buildNATS returns the server as go and as gmp build it, and a client.
func (s *suite) buildNATS() (servers [2]string, client string) {
	dir := s.module("main.go", s.read("testdata/nats/main.go.txt"))
	s.must(dir, "go", "get", natsServer+"@v2.15.3", "github.com/nats-io/nats.go@v1.56.0")
	for i, command := range []string{"go", s.gmp} {
		servers[i] = filepath.Join(dir, fmt.Sprint("server", i, ".exe"))
		s.must(dir, command, "build", "-o", servers[i], natsServer)
	}
	s.must(dir, "go", "build", "-o", "client.exe")
	return servers, filepath.Join(dir, "client.exe")
}

// drive returns what the client prints. The server must then shut down when it is interrupted.
func (s *suite) drive(server, client string, env ...string) string {
	cmd := exec.CommandContext(s.Context(), server, "--addr=127.0.0.1", "--port=-1", "--jetstream", "--store_dir", s.TempDir())
	cmd.Env = append(os.Environ(), env...)
	log, err := cmd.StderrPipe()
	s.check(err)
	s.check(cmd.Start())
	var address string
	for lines := bufio.NewScanner(log); lines.Scan() && !strings.Contains(lines.Text(), "Server is ready"); {
		if _, after, found := strings.Cut(lines.Text(), "client connections on "); found {
			address = after
		}
	}
	rest := make(chan []byte, 1)
	go func() { text, _ := io.ReadAll(log); rest <- text }()
	out := s.must("", client, address)
	s.check(cmd.Process.Signal(os.Interrupt))
	s.expect("shutting down", string(<-rest), "Server Exiting")
	s.check(cmd.Wait())
	return out
}

func TestRealServer(t *testing.T) {
	s := begin(t, "server")
	servers, client := s.buildNATS()
	trace := filepath.Join(t.TempDir(), "server.trace")
	s.expect("the client", s.drive(servers[1], client, "GMPTRACE="+trace), "fan-out", "requests", "jetstream")
	s.expect("the trace", s.must("", s.gmp, "view", "--summary", trace), "Steals")
}

func BenchmarkRealServer(b *testing.B) {
	s := newSuite(b)
	servers, client := s.buildNATS()
	rates := [2]map[string][]float64{{}, {}}
	for b.Loop() {
		for i, server := range servers {
			for line := range strings.Lines(s.drive(server, client)) {
				var name string
				var rate float64
				_, err := fmt.Sscan(line, &name, &rate)
				s.check(err)
				rates[i][name] = append(rates[i][name], rate)
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	for name, native := range rates[0] {
		b.ReportMetric(median(native), name+"-go/s")
		b.ReportMetric(medianRatio(rates[1][name], native), name+"-ratio")
	}
}

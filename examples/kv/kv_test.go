package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/gmp/gmp/gmpnet"
)

func TestMain(m *testing.M) {
	if os.Getenv("KV_TEST_MAIN") != "" {
		main()
		return
	}
	grace = time.Hour // a slow client must not be cut off while it sends a refused request
	m.Run()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startServer(t *testing.T) (addr string) {
	listener, err := gmpnet.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	ended := make(chan error)
	go func() { ended <- serve(t.Context(), listener) }()
	t.Cleanup(func() { check(t, <-ended) })
	return listener.Addr().String()
}

func dial(t *testing.T, addr string) *net.TCPConn {
	conn, err := net.Dial("tcp", addr)
	check(t, err)
	t.Cleanup(func() { conn.Close() })
	conn.SetDeadline(time.Now().Add(time.Minute))
	return conn.(*net.TCPConn)
}

func request(words ...string) string {
	s := fmt.Sprintf("*%d\r\n", len(words))
	for _, word := range words {
		s += fmt.Sprintf("$%d\r\n%s\r\n", len(word), word)
	}
	return s
}

func TestReplies(t *testing.T) {
	addr := startServer(t)
	largest := strings.Repeat("v", maxRequest-len("SETk"))
	const refused = "-ERR Protocol error: "
	for name, c := range map[string]struct{ send, want string }{
		"typed":           {"ping\r\n\r\nPING hi\n", "+PONG\r\n$2\r\nhi\r\n"},
		"pipelined":       {request("GET", "a") + request("set", "a", "1\r\n\x00") + request() + request("GET", "a"), "$-1\r\n+OK\r\n$4\r\n1\r\n\x00\r\n"},
		"at the limit":    {request("SET", "k", largest) + "GET k\n", fmt.Sprintf("+OK\r\n$%d\r\n%s\r\n", len(largest), largest)},
		"cut short":       {"PING\n*2\r\n$3\r\nGE", "+PONG\r\n"},
		"wrong arguments": {"GET\nPING\n", "-ERR wrong number of arguments for GET\r\n+PONG\r\n"},
		"unknown command": {request("x\r\n+OK"), `-ERR unknown command "x\r\n+OK": want PING, GET or SET` + "\r\n"},
		"past the limit":  {request("SET", "kk", largest) + "PING\n", refused + "a request may have at most 1048576 bytes\r\n"},
		"too many words":  {"*1025\r\n", refused + "a request may have at most 1024 words\r\n"},
		"long line":       {strings.Repeat("x", 5000), refused + "a line may have at most 4096 bytes\r\n"},
		"negative length": {"PING\n*1\r\n$-1\r\n", "+PONG\r\n" + refused + `invalid length "$-1"` + "\r\n"},
		"not a string":    {"*1\r\n:1\r\n", refused + `expected '$', got ":1"` + "\r\n"},
		"wrong length":    {"*1\r\n$2\r\nPING\r\n", refused + "a string does not end after its 2 bytes\r\n"},
	} {
		t.Run(name, func(t *testing.T) {
			conn := dial(t, addr)
			_, err := io.WriteString(conn, c.send)
			check(t, err)
			check(t, conn.CloseWrite())
			if got, err := io.ReadAll(conn); string(got) != c.want || err != nil {
				t.Errorf("got %.100q, %v; want %.100q", got, err, c.want)
			}
		})
	}
}

func TestRedisTools(t *testing.T) {
	host, port, _ := net.SplitHostPort(startServer(t))
	run := func(tool string, args ...string) string {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skip(tool, "is not installed; Debian has it in redis-tools")
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		out, err := exec.CommandContext(ctx, tool, append([]string{"-h", host, "-p", port}, args...)...).Output()
		check(t, err)
		return string(out)
	}
	if got := run("redis-cli", "set", "k", "two words") + run("redis-cli", "get", "k"); got != "OK\ntwo words\n" {
		t.Errorf("redis-cli printed %q", got)
	}
	table := run("redis-benchmark", "-t", "ping,set,get", "-n", "400", "-c", "10", "-P", "4", "--csv")
	for _, row := range []string{"PING_INLINE", "PING_MBULK", "SET", "GET"} {
		if !strings.Contains(table, `"`+row+`"`) {
			t.Errorf("no %s in:\n%s", row, table)
		}
	}
}

func TestInterruptClosesConnectionsAndExitsCleanly(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot be sent an interrupt")
	}
	kv := exec.CommandContext(t.Context(), os.Args[0], "-addr", "127.0.0.1:0")
	kv.Env = append(os.Environ(), "KV_TEST_MAIN=1", "GORACE=atexit_sleep_ms=0")
	log, err := kv.StderrPipe()
	check(t, err)
	check(t, kv.Start())
	line, err := bufio.NewReader(log).ReadString('\n')
	check(t, err)
	_, addr, _ := strings.Cut(strings.TrimSpace(line), "addr=")
	conn := dial(t, addr)
	io.WriteString(conn, "PING\r\n")
	_, err = io.ReadFull(conn, make([]byte, len("+PONG\r\n")))
	check(t, err)

	check(t, kv.Process.Signal(os.Interrupt))
	if rest, err := io.ReadAll(conn); len(rest) > 0 || err != nil {
		t.Errorf("read %q, %v", rest, err)
	}
	check(t, kv.Wait())
}

package echo

import (
	"errors"
	"net"
	"testing"
	"time"

	"github.com/gmp/gmp/internal/bench/measure"
)

func TestWrongReplyIsCaught(t *testing.T) {
	l, err := net.Listen("tcp", Loopback)
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	client, err := net.DialTCP("tcp", nil, l.Addr().(*net.TCPAddr))
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	server, err := l.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	server.Write(make([]byte, messageSize))
	c := connection{conn: client}
	if c.runUntil(time.Now()); !errors.Is(c.err, errWrongReply) {
		t.Errorf("got %v", c.err)
	}
}

func TestRatioIsTakenWithinEachRound(t *testing.T) {
	var a, b measure.Timing
	for drift := time.Duration(10); drift <= 1000; drift += 100 {
		a.Samples, b.Samples = append(a.Samples, 11*drift), append(b.Samples, 10*drift)
	}
	if got := over(a, b) + " " + over(a, a); got != "1.10 ~1.00" {
		t.Errorf("got %s", got)
	}
}

package echo

import (
	"net"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmpnet"
	"github.com/gmp/gmp/internal/bench/measure"
)

// Loopback is where every server listens.
const Loopback = "127.0.0.1:0"

// A Server is one way to write an echo server.
type Server struct {
	Name string
	// Start serves on Loopback, with GOMAXPROCS threads, until the process ends.
	Start func() (Started, error)
}

// Started describes a server that is listening.
type Started struct {
	Port    int
	Runtime *gmp.Runtime // nil unless it has one
}

func startNet() (Started, error) {
	l, err := net.Listen("tcp", Loopback)
	if err != nil {
		return Started{}, err
	}
	go serve(l, func(f func()) { go f() })
	return Started{Port: l.Addr().(*net.TCPAddr).Port}, nil
}

func startGMPNet() (Started, error) {
	rt, err := measure.NewRuntime(gmp.Config{})
	if err != nil {
		return Started{}, err
	}
	l, err := gmpnet.Listen("tcp", Loopback)
	if err != nil {
		return Started{}, err
	}
	return Started{l.Addr().(*net.TCPAddr).Port, rt}, rt.Go(func() { serve(l, gmp.Go) })
}

func serve(l net.Listener, spawn func(func())) {
	for {
		c, err := l.Accept()
		if err != nil {
			fail(err)
		}
		spawn(func() { echo(c) })
	}
}

func echo(c net.Conn) {
	defer c.Close()
	buffer := make([]byte, 2*messageSize) // small, so as not to hide what a connection costs
	for {
		n, err := c.Read(buffer)
		if err != nil {
			return
		}
		if _, err := c.Write(buffer[:n]); err != nil {
			return
		}
	}
}

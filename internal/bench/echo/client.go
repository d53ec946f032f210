package echo

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"sync"
	"time"
)

const (
	messageSize = 64
	// timeout is how long a reply may take.
	timeout = 30 * time.Second
)

// A connection has one request in flight at a time. It uses package net whatever
// the server is.
type connection struct {
	conn           *net.TCPConn
	request, reply [messageSize]byte
	latencies      []time.Duration
	err            error
}

// connect adds n connections, each of which has been answered once.
func (s *session) connect(n int) error {
	server, err := s.Ask(question{})
	if err != nil {
		return err
	}
	for range n {
		conn, err := net.DialTCP("tcp", nil, &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: server.Port})
		if err != nil {
			return err
		}
		c := &connection{conn: conn}
		s.conns = append(s.conns, c)
		if c.runUntil(time.Now()); c.err != nil {
			return c.err
		}
	}
	return nil
}

// load keeps every connection busy for the window, and returns the latencies.
func (s *session) load(window time.Duration) (latencies []time.Duration, err error) {
	var senders sync.WaitGroup
	end := time.Now().Add(window)
	for _, c := range s.conns {
		senders.Go(func() { c.runUntil(end) })
	}
	senders.Wait()
	for _, c := range s.conns {
		if c.err != nil {
			return nil, c.err
		}
		latencies = append(latencies, c.latencies...)
	}
	return latencies, nil
}

// runUntil makes at least one request.
func (c *connection) runUntil(end time.Time) {
	c.latencies = c.latencies[:0]
	c.err = c.conn.SetDeadline(end.Add(timeout))
	for sent := time.Now(); c.err == nil; {
		c.err = c.roundTrip()
		now := time.Now()
		if c.latencies = append(c.latencies, now.Sub(sent)); now.After(end) {
			return
		}
		sent = now
	}
}

var errWrongReply = errors.New("wrong result")

func (c *connection) roundTrip() error {
	binary.LittleEndian.PutUint64(c.request[:], rand.Uint64())
	if _, err := c.conn.Write(c.request[:]); err != nil {
		return err
	}
	if _, err := io.ReadFull(c.conn, c.reply[:]); err != nil {
		return err
	}
	if !bytes.Equal(c.reply[:], c.request[:]) {
		return fmt.Errorf("%w: sent %x and got %x", errWrongReply, c.request, c.reply)
	}
	return nil
}

// close resets the connection, so that its port is free at once.
func (c *connection) close() {
	c.conn.SetLinger(0)
	c.conn.Close()
}

package network

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"syscall"
	"time"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/timers"
)

// A packet is a datagram, a piece of a stream, or its end.
type packet struct {
	kind    packetKind
	data    []byte
	from    address
	arrives int64    // timers.Never while a partition holds it
	short   bool     // the write that it is from goes on in the next
	message *message // that it is the end of
}

type packetKind uint8

const (
	dataPacket packetKind = iota
	finPacket
	resetPacket
)

type streamState struct {
	peer                *socket
	capacity            int // of its inbox, unless the options say
	readShut, writeShut bool
	sawEnd, wasReset    bool
}

// Linux takes about this much before a writer has to wait. It promises less.
const (
	usualCapacity      = 2500 << 10
	usualReceiveBuffer = 128 << 10
	smallCapacity      = 256 << 10
	unixCapacity       = 208 << 10
)

// A dial is a connection that has been asked for, and has yet to reach the other host.
type dial struct {
	to               address
	host             *Host
	arrives, givesUp int64
}

const dialTimeout = int64(127 * time.Second)

func (n *Network) connectStream(s *socket, to address, host *Host) error {
	s.dialing = &dial{to, host, n.arrival(s.host, host, true), timers.After(n.now(), dialTimeout)}
	if n.finishDial(s); s.dialing != nil {
		return syscall.EINPROGRESS
	}
	return s.takeError()
}

// finishDial does nothing until it is time.
func (n *Network) finishDial(s *socket) {
	d := s.dialing
	if d == nil || n.now() < min(d.arrives, d.givesUp) {
		return
	}
	s.dialing = nil
	listener := n.find(s, d.host, d.to)
	switch {
	case n.now() < d.arrives:
		s.err = syscall.ETIMEDOUT
		return
	case listener == nil || !listener.listening:
		s.err = syscall.ECONNREFUSED
		return
	}
	far := n.newSocket(listener.family, true, d.host)
	far.cohort, far.test, far.object, far.options = s.cohort, listener.test, s.object, maps.Clone(listener.options)
	far.local, far.remote, s.remote = d.to, s.local, d.to
	if s.isUnix() {
		far.local, s.remote = listener.local, listener.local
	}
	s.peer, s.connected, s.capacity = far, true, usualCapacity
	far.peer, far.connected, far.capacity = s, true, usualCapacity
	if s.isUnix() {
		s.capacity, far.capacity = unixCapacity, unixCapacity
	} else if n.world.Unsteady() && n.choose(4) == 0 {
		s.capacity, far.capacity = smallCapacity, smallCapacity
	}
	listener.backlog = append(listener.backlog, far)
	n.wake(listener)
}

func (n *Network) choose(among int) int { return sched.Current().Choose(among) }

// room returns how much more may be sent to s.
func (s *socket) room() int {
	capacity := s.capacity
	receiving, sending := s.options[option{syscall.SOL_SOCKET, syscall.SO_RCVBUF}], s.peer.options[option{syscall.SOL_SOCKET, syscall.SO_SNDBUF}]
	if sending > 0 && s.isUnix() {
		capacity = sending
	} else if sending > 0 {
		capacity = sending + cmp.Or(receiving, usualReceiveBuffer)
	}
	return capacity - s.queued
}

// send queues p at the other end, behind all that s has sent.
func (n *Network) send(s *socket, p packet, notBefore int64) {
	to := s.peer
	if to.closed {
		return
	}
	p.arrives = max(n.arrival(s.host, to.host, true), notBefore)
	if last := len(to.inbox) - 1; last >= 0 {
		p.arrives = max(p.arrives, to.inbox[last].arrives)
	}
	p.message.expect(p.arrives)
	to.inbox, to.queued = append(to.inbox, p), to.queued+len(p.data)
	if p.kind == resetPacket {
		n.wake(to)
	} else {
		n.wakeFor(to, sched.OpRead)
	}
}

// noteReset takes in a reset that has arrived. What came before it can still be read.
func (n *Network) noteReset(s *socket) {
	last := len(s.inbox) - 1
	if last < 0 || s.inbox[last].kind != resetPacket || s.inbox[last].arrives > n.now() {
		return
	}
	s.inbox, s.wasReset, s.err = s.inbox[:last], true, syscall.ECONNRESET
	if s.sawEnd || last > 0 && s.inbox[last-1].kind == finPacket {
		s.err = syscall.EPIPE
	}
}

// pieceGap is how long after one piece of a write the next arrives.
const pieceGap = int64(5 * time.Microsecond)

func (n *Network) writeStream(s *socket, data []byte) (int, error) {
	n.noteReset(s)
	switch to := s.peer; {
	case s.err != 0 && !s.isUnix():
		return -1, s.takeError()
	case to == nil || s.writeShut || s.wasReset || s.isUnix() && (to.closed || to.readShut):
		return -1, syscall.EPIPE
	case len(data) == 0:
		return 0, nil
	case to.closed: // which its host will say
		n.noteMessage(s.host, to.host, len(data))
		if !slices.ContainsFunc(s.inbox, func(p packet) bool { return p.kind == resetPacket }) {
			n.send(to, packet{kind: resetPacket}, n.arrival(s.host, to.host, true))
		}
		return len(data), nil
	case to.room() <= 0:
		return -1, syscall.EAGAIN
	}
	data = cloned(data[:min(len(data), s.peer.room())])
	rest, notBefore := data, int64(0)
	for n.world.Unsteady() && len(rest) > 1 && n.choose(8) == 0 {
		size := 1 + n.choose(len(rest)-1)
		n.send(s, packet{data: rest[:size], short: true}, notBefore)
		rest, notBefore = rest[size:], timers.After(s.peer.inbox[len(s.peer.inbox)-1].arrives, pieceGap)
	}
	n.send(s, packet{data: rest, message: n.noteMessage(s.host, s.peer.host, len(data))}, notBefore)
	return len(data), nil
}

func (n *Network) readStream(s *socket, into []byte) (got int, err error) {
	n.noteReset(s)
	short := false
	for got < len(into) && len(s.inbox) > 0 && s.inbox[0].arrives <= n.now() && s.inbox[0].kind == dataPacket {
		p := &s.inbox[0]
		copied := copy(into[got:], p.data)
		if got, p.data, short = got+copied, p.data[copied:], p.short; len(p.data) == 0 {
			s.inbox[0], s.inbox = packet{}, s.inbox[1:]
		}
	}
	if got > 0 {
		s.queued -= got
		n.wakeFor(s.peer, sched.OpWrite)
		if short && got < len(into) {
			n.world.Note(fmt.Sprintf("a read got only part of a write (%d bytes), as any read of a stream may", got))
		}
		return got, nil
	}
	if len(s.inbox) > 0 && s.inbox[0].arrives <= n.now() && s.inbox[0].kind == finPacket {
		s.inbox, s.sawEnd = s.inbox[1:], true
	}
	switch {
	case s.sawEnd:
		return 0, nil
	case s.err != 0:
		return -1, s.takeError()
	case s.wasReset || s.readShut:
		return 0, nil
	case s.peer == nil:
		return -1, syscall.ENOTCONN
	}
	return -1, syscall.EAGAIN
}

func (n *Network) shutDown(s *socket, reading, writing bool) error {
	n.noteReset(s)
	ended := s.sawEnd || slices.ContainsFunc(s.inbox, func(p packet) bool { return p.kind == finPacket && p.arrives <= n.now() })
	if !s.isUnix() && (s.peer == nil || s.wasReset || s.writeShut && ended) {
		return syscall.ENOTCONN
	}
	if writing && !s.writeShut && s.peer != nil {
		s.writeShut = true
		n.send(s, packet{kind: finPacket}, 0)
	}
	s.readShut = s.readShut || reading
	if n.wake(s); reading && s.isUnix() && s.peer != nil {
		n.wake(s.peer)
	}
	return nil
}

// hangUp tells the other end that s has been closed.
func (n *Network) hangUp(s *socket) {
	switch {
	case s.wasReset:
	case s.abortive || s.queued > 0:
		n.send(s, packet{kind: resetPacket}, 0)
	case !s.writeShut:
		n.send(s, packet{kind: finPacket}, 0)
	}
	n.wakeFor(s.peer, sched.OpWrite)
}

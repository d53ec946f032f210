package network

import (
	"cmp"
	"slices"
	"syscall"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/timers"
)

// As in Linux, a datagram takes more of its receiver's buffer than its own size.
const (
	largestDatagram  = 65507
	datagramBuffer   = 208 << 10
	datagramOverhead = 768
)

func (n *Network) sendDatagram(s *socket, data []byte, to address, host *Host) (int, error) {
	if err := s.takeError(); err != nil {
		return -1, err
	} else if len(data) > largestDatagram && !s.isUnix() || len(data) > s.buffer(syscall.SO_SNDBUF) && s.isUnix() {
		return -1, syscall.EMSGSIZE
	} else if !s.isUnix() && to.Port() == 0 {
		return -1, syscall.EINVAL
	}
	from := n.source(s, to, host)
	receiver := n.find(s, host, to)
	if receiver != nil && receiver.connected && !s.isUnix() && receiver.remote != from {
		receiver = nil
	}
	arrives := n.arrival(s.host, host, false)
	sent := n.noteMessage(s.host, host, len(data)) // Unix sockets, which may refuse it, are on one host
	switch {
	case arrives == timers.Never:
	case receiver == nil && s.isUnix():
		return -1, syscall.ECONNREFUSED
	case receiver == nil:
		if s.connected {
			s.err = syscall.ECONNREFUSED
			n.wake(s)
		}
	case s.isUnix() && receiver.queued >= s.buffer(syscall.SO_SNDBUF):
		receiver.senders = append(receiver.senders, s)
		return -1, syscall.EAGAIN
	case s.isUnix() || receiver.queued < receiver.buffer(syscall.SO_RCVBUF):
		if last := len(receiver.inbox) - 1; last >= 0 && host == s.host { // only a link reorders
			arrives = max(arrives, receiver.inbox[last].arrives)
		}
		place := len(receiver.inbox)
		for place > 0 && receiver.inbox[place-1].arrives > arrives {
			place--
		}
		sent.expect(arrives)
		receiver.inbox = slices.Insert(receiver.inbox, place, packet{data: cloned(data), from: from, arrives: arrives, message: sent})
		receiver.queued += len(data) + datagramOverhead
		n.wakeFor(receiver, sched.OpRead)
	}
	return len(data), nil
}

func (n *Network) receiveDatagram(s *socket, into []byte) (got int, from address, truncated bool, err error) {
	if err := s.takeError(); err != nil {
		return -1, from, false, err
	} else if len(s.inbox) == 0 || s.inbox[0].arrives > n.now() {
		return -1, from, false, syscall.EAGAIN
	}
	p := s.inbox[0]
	s.inbox[0], s.inbox, s.queued = packet{}, s.inbox[1:], s.queued-len(p.data)-datagramOverhead
	n.wakeSenders(s)
	return copy(into, p.data), p.from, len(p.data) > len(into), nil
}

func (s *socket) buffer(name int) int {
	return cmp.Or(s.options[option{syscall.SOL_SOCKET, name}], datagramBuffer)
}

func (n *Network) wakeSenders(s *socket) {
	for _, sender := range s.senders {
		n.wakeFor(sender, sched.OpWrite)
	}
	s.senders = nil
}

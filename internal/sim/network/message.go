package network

import (
	"cmp"

	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched/timers"
)

// A message is a write from one host to another, in a run that is narrated. The methods do nothing to a nil one.
type message struct {
	from, to      *Host
	bytes         int
	sent, arrives int64
}

// noteMessage returns one that will never arrive unless it is told otherwise, or nil if none is kept.
func (n *Network) noteMessage(from, to *Host, bytes int) *message {
	if !n.stage.Locate || n.cluster == nil || from == to || to == nil {
		return nil
	}
	m := &message{from, to, bytes, n.now(), timers.Never}
	n.messages = append(n.messages, m)
	return m
}

func (m *message) expect(when int64) {
	if m != nil {
		m.arrives = when
	}
}

// loseMessages is for a socket that is being closed.
func (n *Network) loseMessages(s *socket) {
	for i := range s.inbox {
		if p := &s.inbox[i]; p.arrives > n.now() {
			p.message.expect(timers.Never)
		}
	}
}

// Messages returns those that have been sent in narrated runs, by the stage's clock. An arrival may be yet to come.
func (n *Network) Messages() []trace.Message {
	all := make([]trace.Message, len(n.messages))
	for i, m := range n.messages {
		all[i] = trace.Message{From: cmp.Or(m.from.Name, "test"), To: cmp.Or(m.to.Name, "test"), Bytes: m.bytes, Sent: m.sent}
		if m.arrives != timers.Never {
			all[i].Arrived = max(m.arrives, 1)
		}
	}
	return all
}

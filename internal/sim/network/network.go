package network

import (
	"maps"
	"net/netip"
	"slices"
	"syscall"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/timers"
	"github.com/gmp/gmp/internal/sim/stage"
)

// FirstDescriptor is beyond any that the kernel gives out, so that it refuses one of ours that strays.
const FirstDescriptor = 1 << 24

// A World is what a network needs of the test that uses it.
type World interface {
	// Unsteady reports whether the schedule decides when bytes arrive, and in what pieces.
	Unsteady() bool
	// Note tells of such a decision, in case it leads to a failure.
	Note(what string)
	// Random returns a number below n, that does not depend on the order of steps.
	Random(n int) int
	// NeedsKernel says that the caller has asked for what only the real network can do. It does not return.
	NeedsKernel(why string)
}

// A Network is those of one process.
type Network struct {
	stage     *stage.Stage
	world     World
	sockets   map[int]*socket // by descriptor
	made      int
	transfers byte // see noteTransfer
	bound     map[port][]*socket
	local     *Host // where the test's own tasks are
	cluster   *Cluster
	messages  []*message
	outside   map[port]bool // whether the kernel has something there; false for any that we have had
}

var process *Network

// New returns the process's, which is empty.
func New(s *stage.Stage, w World) *Network {
	process = &Network{stage: s, world: w, sockets: map[int]*socket{}, bound: map[port][]*socket{}, local: new(Host), outside: map[port]bool{}}
	return process
}

// Current returns the process's, if it has one and the caller is on its stage.
func Current() *Network {
	if process != nil && process.stage == stage.Current() {
		return process
	}
	return nil
}

// An address is that of an Internet socket, with no IPv4 address in IPv6 form, or the name of a Unix one.
type address struct {
	netip.AddrPort
	name string
}

// A port is where sockets are bound: a number, the name of an abstract Unix socket, or the file of another.
type port struct {
	host   *Host
	stream bool
	number uint16
	name   string
}

type socket struct {
	fd     int // 0 until it has been accepted
	family int
	stream bool
	host   *Host
	cohort *stage.Cohort
	test   string
	object *sched.Object // the same at both ends of a connection

	local, remote address
	at            *port // nil unless it is bound
	options       map[option]int
	abortive      bool // a linger of zero
	closing       bool // package poll has begun to close it
	closed        bool
	err           syscall.Errno // that the next call gets

	waiters   []*stage.Actor
	deadlines [2]int64 // for reading, and for writing
	inbox     []packet
	queued    int       // bytes
	senders   []*socket // of Unix datagrams, that have found it full

	listening bool
	backlog   []*socket
	connected bool
	dialing   *dial
	streamState
}

type option struct{ level, name int }

func (n *Network) newSocket(family int, stream bool, host *Host) *socket {
	a := n.stage.Current()
	return &socket{
		family: family, stream: stream, host: host, cohort: a.Cohort, test: a.Test,
		object: new(sched.Object), deadlines: [2]int64{timers.Never, timers.Never},
	}
}

func (n *Network) open(s *socket) (fd int) {
	s.fd = FirstDescriptor + n.made
	n.made = (n.made + 1) % (FirstDescriptor - 1)
	n.sockets[s.fd] = s
	return s.fd
}

func (n *Network) now() int64 { return n.stage.OuterNow() }

// cloned is slices.Clone, whose one copy in a program may be one that the race detector watches.
func cloned(data []byte) []byte {
	clone := make([]byte, len(data))
	copy(clone[:], data)
	return clone
}

func (s *socket) isUnix() bool { return s.family == syscall.AF_UNIX }

func (s *socket) takeError() error {
	if err := s.err; err != 0 {
		s.err = 0
		return err
	}
	return nil
}

func (n *Network) close(s *socket) {
	if s.closed {
		return
	}
	s.closed = true
	if p := s.at; p != nil {
		if n.bound[*p] = slices.DeleteFunc(n.bound[*p], func(other *socket) bool { return other == s }); len(n.bound[*p]) == 0 {
			delete(n.bound, *p)
		}
	}
	for _, pending := range s.backlog {
		pending.abortive = true
		n.close(pending)
	}
	if s.peer != nil {
		n.hangUp(s)
	}
	n.loseMessages(s)
	s.backlog, s.inbox = nil, nil
	n.wakeSenders(s)
	n.wake(s)
}

// inOrder returns the open sockets, oldest first.
func (n *Network) inOrder() (all []*socket) {
	for _, fd := range slices.Sorted(maps.Keys(n.sockets)) {
		all = append(all, n.sockets[fd])
	}
	return all
}

// Forget closes what a cohort that has been unwound has left open.
func (n *Network) Forget(c *stage.Cohort) {
	if len(n.sockets) == 0 {
		return
	}
	for _, s := range n.inOrder() {
		if s.cohort == c {
			n.close(s)
			delete(n.sockets, s.fd)
		}
	}
}

// Servers yields the cohort and the subtest of each socket that a subprocess might be meant to reach.
func (n *Network) Servers(yield func(c *stage.Cohort, test string) bool) {
	for _, s := range n.inOrder() {
		if s.at != nil && !s.connected && !yield(s.cohort, s.test) {
			return
		}
	}
}

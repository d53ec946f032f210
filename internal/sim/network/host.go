package network

import (
	"net/netip"
	"time"

	"github.com/gmp/gmp/internal/sched/timers"
	"github.com/gmp/gmp/internal/sim/stage"
)

// A Host is a machine, with an address and a loopback of its own.
type Host struct {
	Name    string
	address netip.Addr
	process *stage.Program // nil while it is down
}

// Address returns the one by which other hosts reach h.
func (h *Host) Address() netip.Addr { return h.address }

// A Link is the way from one host to another.
type Link struct {
	Delay, Jitter time.Duration
	Loss          float64
}

// A Cluster is the hosts that a test has made, and their links. The first is the test's own.
type Cluster struct {
	network *Network
	hosts   []*Host
	links   map[[2]*Host]Link
	usual   Link
	cut     map[[2]*Host]bool
}

// MostHosts is how many a cluster can have, besides the test's own.
const MostHosts = 250

// NewCluster returns nil if there is one already. Close must follow.
func (n *Network) NewCluster() *Cluster {
	if n.cluster != nil {
		return nil
	}
	n.local.address = hostAddress(0)
	n.cluster = &Cluster{network: n, hosts: []*Host{n.local}, links: map[[2]*Host]Link{}, cut: map[[2]*Host]bool{}}
	return n.cluster
}

func hostAddress(index int) netip.Addr { return netip.AddrFrom4([4]byte{10, 0, 0, byte(1 + index)}) }

// Close crashes every host.
func (c *Cluster) Close() {
	for _, h := range c.hosts[1:] {
		c.Crash(h)
	}
	c.network.EndCluster()
}

// EndCluster is for one whose test has not lived to close it.
func (n *Network) EndCluster() { n.cluster, n.local.address = nil, netip.Addr{} }

// Add returns a new host, or nil if the name is taken, or there are too many.
func (c *Cluster) Add(name string) *Host {
	if c.network.Lookup(name).IsValid() || len(c.hosts) > MostHosts {
		return nil
	}
	h := &Host{Name: name, address: hostAddress(len(c.hosts))}
	c.hosts = append(c.hosts, h)
	return h
}

// Lookup returns the address of the host of this name, if there is one.
func (n *Network) Lookup(name string) (address netip.Addr) {
	for i := 1; n.cluster != nil && i < len(n.cluster.hosts); i++ {
		if h := n.cluster.hosts[i]; h.Name == name {
			return h.address
		}
	}
	return address
}

func (c *Cluster) hostAt(ip netip.Addr) *Host {
	for _, h := range c.hosts {
		if h.address == ip {
			return h
		}
	}
	return nil
}

func (n *Network) callersHost() *Host {
	if p := n.stage.Current().Program; p != nil && n.cluster != nil {
		for _, h := range n.cluster.hosts {
			if h.process == p {
				return h
			}
		}
	}
	return n.local
}

// Go starts f as a task of h, which is then up.
func (c *Cluster) Go(h *Host, f func()) {
	if h.process == nil {
		h.process = &stage.Program{Name: h.Name}
	}
	c.network.stage.GoIn(h.process, f)
}

// Crash stops h's tasks for good, and resets its connections. The caller is not one of them.
func (c *Cluster) Crash(h *Host) {
	if h.process == nil {
		return
	}
	c.network.stage.Kill(h.process)
	h.process = nil
	for _, s := range c.network.inOrder() {
		if s.host == h {
			s.abortive = true
			c.network.close(s)
			delete(c.network.sockets, s.fd)
		}
	}
}

// SetLinks sets that of each pair of hosts that has none of its own.
func (c *Cluster) SetLinks(l Link) { c.usual = l }

// SetLink sets the way from one host to another.
func (c *Cluster) SetLink(from, to *Host, l Link) { c.links[[2]*Host{from, to}] = l }

// Partition cuts the given hosts off from the others, but for the test's own. What is on its way is held up too.
func (c *Cluster) Partition(side []*Host) {
	inside := map[*Host]bool{}
	for _, h := range side {
		inside[h] = true
	}
	for _, a := range c.hosts[1:] {
		for _, b := range c.hosts[1:] {
			if inside[a] != inside[b] {
				c.cut[[2]*Host{a, b}] = true
			}
		}
	}
	c.reroute()
}

// Repair undoes every Partition.
func (c *Cluster) Repair() {
	clear(c.cut)
	c.reroute()
}

// reroute holds up, or lets go, what streams have on its way.
func (c *Cluster) reroute() {
	n := c.network
	update := func(arrives *int64, from, to *Host, notBefore int64) {
		if held := c.cut[[2]*Host{from, to}]; *arrives > n.now() && held != (*arrives == timers.Never) {
			*arrives = max(n.arrival(from, to, true), notBefore)
		}
	}
	for _, open := range n.inOrder() {
		for _, s := range append([]*socket{open}, open.backlog...) {
			if d := s.dialing; d != nil {
				update(&d.arrives, s.host, d.host, 0)
			}
			for i, last := 0, int64(0); s.peer != nil && i < len(s.inbox); i++ {
				update(&s.inbox[i].arrives, s.peer.host, s.host, last)
				last = s.inbox[i].arrives
				s.inbox[i].message.expect(last)
			}
			n.wake(s)
		}
	}
}

const (
	// longestLag is how late something may be on a link that has no delay. It is well below what a test would sleep.
	longestLag = 50 * time.Microsecond
	// A stream sends again what was lost, and waits twice as long each time.
	retransmission     = 200 * time.Millisecond
	mostRetransmission = 8
)

// arrival returns when what is sent now will arrive, or timers.Never.
func (n *Network) arrival(from, to *Host, reliable bool) int64 {
	var delay time.Duration
	if n.world.Unsteady() && n.choose(4) == 0 {
		delay = time.Duration(n.choose(int(longestLag)))
	}
	c := n.cluster
	if c == nil || from == to {
		return n.now() + int64(delay)
	} else if c.cut[[2]*Host{from, to}] {
		return timers.Never
	}
	link, own := c.links[[2]*Host{from, to}]
	if !own && from != n.local && to != n.local {
		link = c.usual
	}
	const grain = 1 << 20
	if delay += link.Delay; link.Jitter > 0 {
		delay += time.Duration(float64(link.Jitter) * float64(n.choose(grain)) / grain)
	}
	for lost := 0; link.Loss > 0 && float64(n.choose(grain)) < link.Loss*grain; lost++ {
		if !reliable || lost == mostRetransmission {
			return timers.Never
		}
		delay += retransmission << lost
	}
	return timers.After(n.now(), int64(delay))
}

package gmptest

import (
	"net/netip"
	"testing"
	"time"

	"github.com/gmp/gmp/internal/sim/network"
)

// A Network is named hosts, and the links between them, for a test that "gmp test" runs. Code on a host
// uses package net as usual. It has its own address and its own loopback, and finds other hosts by name.
// The test's own goroutines are on a host too, which no fault affects.
type Network struct {
	t       testing.TB
	cluster *network.Cluster
}

// NewNetwork returns one that lasts as long as t, which is an ordinary test and not an Explore. There can be
// one at a time. It skips the test unless "gmp test" is exploring it, on Linux.
func NewNetwork(t testing.TB) *Network {
	t.Helper()
	sockets := network.Current()
	if sockets == nil || !network.Supported {
		t.Skip("gmptest: a Network needs gmp test, on Linux")
	}
	n := &Network{t, sockets.NewCluster()}
	if n.cluster == nil {
		t.Fatal("gmptest: there is a Network already")
	}
	t.Cleanup(n.cluster.Close)
	return n
}

// A Host is a machine with one program.
type Host struct {
	network *Network
	host    *network.Host
	main    func()
}

// Start adds a host, and calls main in a goroutine there. So are all that that starts. There can be 250.
func (n *Network) Start(name string, main func()) *Host {
	n.t.Helper()
	h := &Host{n, n.cluster.Add(name), main}
	if h.host == nil {
		n.t.Fatalf("gmptest: cannot add the host %q: the name is taken, or there are %d", name, network.MostHosts)
	}
	n.cluster.Go(h.host, main)
	return h
}

// Address returns h's, which its name resolves to.
func (h *Host) Address() netip.Addr { return h.host.Address() }

// Crash stops h's goroutines and timers, with no deferred call, and resets its connections. What its
// program has left in the test's variables stays, as a disk would. It is called from another host.
func (h *Host) Crash() { h.network.cluster.Crash(h.host) }

// Restart crashes h, if it is up, and calls its main again.
func (h *Host) Restart() {
	h.Crash()
	h.network.cluster.Go(h.host, h.main)
}

// A Link is how the way from one host to another treats what is sent.
type Link struct {
	// Delay is how long it takes, and Jitter is the most that it may take besides.
	Delay, Jitter time.Duration
	// Loss is the share that is lost, from 0 to 1. A datagram is then gone. A stream sends again after 200 ms,
	// and twice as long each time.
	Loss float64
}

func (n *Network) check(l Link) network.Link {
	n.t.Helper()
	if l.Delay < 0 || l.Jitter < 0 || !(l.Loss >= 0 && l.Loss <= 1) {
		n.t.Fatalf("gmptest: %+v: want no negative time, and a Loss from 0 to 1", l)
	}
	return network.Link(l)
}

// SetLinks sets every link that SetLink has not.
func (n *Network) SetLinks(l Link) {
	n.t.Helper()
	n.cluster.SetLinks(n.check(l))
}

// SetLink sets the way from one host to another, and not the way back.
func (n *Network) SetLink(from, to *Host, l Link) {
	n.t.Helper()
	n.cluster.SetLink(from.host, to.host, n.check(l))
}

// Partition cuts the given hosts off from the rest. Datagrams between them are lost, and streams wait.
func (n *Network) Partition(hosts ...*Host) {
	var side []*network.Host
	for _, h := range hosts {
		side = append(side, h.host)
	}
	n.cluster.Partition(side)
}

// Repair undoes every Partition.
func (n *Network) Repair() { n.cluster.Repair() }

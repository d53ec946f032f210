// Package raft is a register that three hashicorp/raft nodes keep, over that package's own TCP transport.
// Its test puts them through partitions and crashes, and checks that the register is linearizable:
//
//	gmp test .                  # passes
//	gmp test . -stale-reads     # finds the planted bug, and prints the command that replays it
package raft

import (
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/rpc"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"
)

const raftPort, rpcPort = ":7000", ":8000"

// A Disk is what a node keeps across a crash.
type Disk struct {
	log       *raft.InmemStore
	snapshots raft.SnapshotStore
}

// NewDisk returns an empty one.
func NewDisk() Disk { return Disk{raft.NewInmemStore(), raft.NewDiscardSnapshotStore()} }

// An Op reads the register, or writes Value to it.
type Op struct {
	Write bool
	Value int64
}

type register struct{ value atomic.Int64 }

func (r *register) Apply(entry *raft.Log) any {
	var op Op
	if json.Unmarshal(entry.Data, &op) == nil && op.Write {
		r.value.Store(op.Value)
	}
	return r.value.Load()
}

var errNoSnapshots = errors.New("the log is never long enough for a snapshot")

func (*register) Snapshot() (raft.FSMSnapshot, error) { return nil, errNoSnapshots }
func (*register) Restore(io.ReadCloser) error         { return errNoSnapshots }

// A Node serves Do, by net/rpc.
type Node struct {
	raft       *raft.Raft
	register   register
	staleReads bool
}

// ErrNotLeader is the one error after which an Op is known to have had no effect.
var ErrNotLeader = raft.ErrNotLeader

// Do returns the register's value after op.
func (n *Node) Do(op Op, value *int64) error {
	// The bug: a leader that has been cut off does not know at once that another has been elected, and one
	// that has just been elected may not have applied all that was committed.
	if n.staleReads && !op.Write && n.raft.State() == raft.Leader {
		*value = n.register.value.Load()
		return nil
	}
	command, _ := json.Marshal(op)
	applied := n.raft.Apply(command, time.Second)
	if err := applied.Error(); err != nil {
		return err
	}
	*value = applied.Response().(int64)
	return nil
}

// Serve runs the node of the given name, which is its host's too. It returns only if it cannot start.
func Serve(name string, all []string, disk Disk, staleReads bool) error {
	config := raft.DefaultConfig()
	config.LocalID, config.Logger = raft.ServerID(name), hclog.NewNullLogger()
	advertised, err := net.ResolveTCPAddr("tcp", name+raftPort)
	if err != nil {
		return err
	}
	transport, err := raft.NewTCPTransportWithLogger(raftPort, advertised, 2, time.Second, config.Logger)
	if err != nil {
		return err
	}
	var cluster raft.Configuration
	for _, peer := range all {
		cluster.Servers = append(cluster.Servers, raft.Server{ID: raft.ServerID(peer), Address: raft.ServerAddress(peer + raftPort)})
	}
	err = raft.BootstrapCluster(config, disk.log, disk.log, disk.snapshots, transport, cluster)
	if err != nil && !errors.Is(err, raft.ErrCantBootstrap) { // which it is after a restart
		return err
	}
	node := &Node{staleReads: staleReads}
	if node.raft, err = raft.NewRaft(config, &node.register, disk.log, disk.log, disk.snapshots, transport); err != nil {
		return err
	}
	server := rpc.NewServer()
	listener, err := net.Listen("tcp", rpcPort)
	if err := errors.Join(err, server.Register(node)); err != nil {
		return err
	}
	server.Accept(listener)
	return nil
}

// Call asks a node to do op.
func Call(name string, op Op) (value int64, err error) {
	conn, err := net.Dial("tcp", name+rpcPort)
	if err != nil {
		return 0, ErrNotLeader
	}
	conn.SetDeadline(time.Now().Add(2 * time.Second))
	client := rpc.NewClient(conn)
	defer client.Close()
	if err = client.Call("Node.Do", op, &value); err != nil && err.Error() == ErrNotLeader.Error() {
		return 0, ErrNotLeader
	}
	return value, err
}

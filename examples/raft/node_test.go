package raft

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/gmp/gmp/gmptest"
)

var staleReads = flag.Bool("stale-reads", false, "plant a bug: the leader answers reads by itself")

var registerModel = porcupine.Model{
	Init: func() any { return int64(0) },
	Step: func(state, input, output any) (bool, any) {
		if op := input.(Op); op.Write {
			return true, op.Value
		}
		return output == state, state
	},
}

const duration = 20 * time.Second // of virtual time

func TestRegisterIsLinearizable(t *testing.T) {
	network, names := gmptest.NewNetwork(t), []string{"a", "b", "c"}
	network.SetLinks(gmptest.Link{Delay: 5 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.01})
	var hosts []*gmptest.Host
	for _, name := range names {
		disk := NewDisk()
		hosts = append(hosts, network.Start(name, func() { t.Error(Serve(name, names, disk, *staleReads)) }))
	}

	start := time.Now()
	var clients sync.WaitGroup
	histories := make([][]porcupine.Operation, 3)
	for i := range histories {
		clients.Go(func() { histories[i] = runClient(i, names, start) })
	}
	for time.Since(start) < duration { // the schedule's seed decides the faults
		time.Sleep(time.Second + rand.N(3*time.Second))
		switch victim := hosts[rand.N(len(hosts))]; rand.N(3) {
		case 0:
			victim.Restart()
		default:
			network.Partition(victim)
			time.Sleep(rand.N(4 * time.Second))
			network.Repair()
		}
	}
	clients.Wait()

	history := slices.Concat(histories...)
	if !porcupine.CheckOperations(registerModel, history) {
		t.Errorf("the %d operations cannot be put in one order", len(history))
	}
	t.Log(len(history), "operations")
}

// runClient goes on to the next node whenever one fails it.
func runClient(id int, names []string, start time.Time) (history []porcupine.Operation) {
	for node, n := id, int64(1); time.Since(start) < duration; n++ {
		op := Op{Write: rand.N(2) == 0, Value: int64(id)<<32 | n}
		called := time.Since(start)
		value, err := Call(names[node], op)
		done := porcupine.Operation{ClientId: id, Input: op, Call: int64(called), Output: value, Return: int64(time.Since(start))}
		if err != nil {
			node, done.Return = (node+1)%len(names), math.MaxInt64 // a write may yet take effect
		}
		if err == nil || op.Write && err != ErrNotLeader {
			history = append(history, done)
		}
		time.Sleep(rand.N(400 * time.Millisecond))
	}
	return history
}

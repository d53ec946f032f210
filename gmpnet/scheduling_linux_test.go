package gmpnet

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/verify/rig"
)

// parkedRead has a task of rt's wait in a read of b until a writes. That leaves b
// watched by rt's poller, after a short read.
func parkedRead(t *testing.T, rt *gmp.Runtime, a, b Conn) {
	t.Helper()
	defer caller(rt.Go).start(func() { expect(t, b, "wake") })()
	awaitParked(t, rt, 1)
	say(t, a, "wake")
}

// serve echoes with a task for each connection, until l is closed.
func serve(l net.Listener) {
	for c, err := l.Accept(); err == nil; c, err = l.Accept() {
		conn := c
		gmp.Go(func() { echo(conn) })
	}
}

func TestClientsAndServerShareARuntimeUnderEveryPolicy(t *testing.T) {
	for _, policy := range gmp.Policies() {
		t.Run(policy.String(), func(t *testing.T) {
			rt := rig.NewRuntime(t, gmp.Config{Procs: 3, Policy: policy, QueueSize: 4})
			l := listen(t, polled, "tcp")
			rt.Go(func() { serve(l) })
			var clients sync.WaitGroup
			for range 16 { // more than the queues hold
				clients.Go(caller(rt.Go).start(func() {
					c := must(Dial("tcp", l.Addr().String()))
					defer c.Close()
					for range 50 {
						say(t, c, "ping")
						expect(t, c, "ping")
					}
					c.SetReadDeadline(time.Now().Add(time.Millisecond))
					if _, err := c.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
						t.Error(err)
					}
				}))
			}
			clients.Wait()
		})
	}
}

func TestIdleConnectionsAreParkedTasks(t *testing.T) {
	const procs, conns = 2, 200
	rt := rig.NewRuntime(t, gmp.Config{Procs: procs})
	l := listen(t, polled, "tcp")
	rt.Go(func() { serve(l) })
	for range conns {
		defer must(net.Dial("tcp", l.Addr().String())).Close()
	}
	awaitParked(t, rt, conns+1)
	rig.Eventually(t, "spare machines retire", func() bool { return rt.Stats().Machines <= procs+2 })
}

func TestCloseAndDeadlinesWakeParkedCalls(t *testing.T) {
	for want, interrupt := range map[error]func(io.Closer) error{
		net.ErrClosed:          io.Closer.Close,
		os.ErrDeadlineExceeded: func(c io.Closer) error { return c.(interface{ SetDeadline(time.Time) error }).SetDeadline(longAgo) },
	} {
		eachCaller(t, func(t *testing.T, interrupter caller) {
			rt := rig.NewRuntime(t, gmp.Config{Procs: 1})
			l := listen(t, polled, "tcp")
			c, _ := pair(t, polled, "unix")
			failed := func(_ any, err error) {
				if !errors.Is(err, want) {
					t.Errorf("got %v, want %v", err, want)
				}
			}
			for range 2 { // the second waits for the first
				defer caller(rt.Go).start(func() { failed(l.Accept()) })()
				defer caller(rt.Go).start(func() { failed(c.Read(make([]byte, 1))) })()
				defer caller(rt.Go).start(func() { failed(c.Write(make([]byte, 8<<20))) })()
			}
			awaitParked(t, rt, 6)
			interrupter.run(func() { interrupt(l); interrupt(c) })
		})
	}
}

func TestBusyTasksDoNotStarveThePoller(t *testing.T) {
	for name, point := range map[string]func(){"Yield": gmp.Yield, "Checkpoint": gmp.Checkpoint} {
		for _, policy := range gmp.Policies() {
			t.Run(name+"/"+policy.String(), func(t *testing.T) {
				rt := rig.NewRuntime(t, gmp.Config{Procs: 1, Policy: policy, QueueSize: 4})
				a, b := pair(t, polled, "tcp")
				var arrived atomic.Bool
				defer caller(rt.Go).start(func() { expect(t, b, "x"); arrived.Store(true) })()
				awaitParked(t, rt, 1)
				const busy = 8 // more than the queue holds
				var started atomic.Int32
				for range busy {
					defer caller(rt.Go).start(func() {
						if started.Add(1) == busy {
							say(t, a, "x")
						}
						for !arrived.Load() {
							point()
						}
					})()
				}
			})
		}
	}
}

func TestIdleProcessorServesSocketsWhileAWokenTaskComputes(t *testing.T) {
	rt := rig.NewRuntime(t, gmp.Config{Procs: 2})
	a, b := pair(t, polled, "tcp")
	c, d := pair(t, polled, "tcp")
	var arrived atomic.Bool
	defer caller(rt.Go).start(func() { expect(t, d, "second"); arrived.Store(true) })()
	defer caller(rt.Go).start(func() {
		expect(t, b, "first")
		for say(t, c, "second"); !arrived.Load(); {
		}
	})()
	awaitParked(t, rt, 2)
	say(t, a, "first")
}

func TestTimersAndNewWorkWakeARuntimeThatWaitsForSockets(t *testing.T) {
	for range 50 { // the first socket changes how the runtime sleeps
		rt := rig.NewRuntime(t, gmp.Config{Procs: 2})
		l := listen(t, polled, "unix")
		rt.Go(func() { l.Accept() })
		caller(rt.Go).run(func() {})
		caller(rt.Go).run(func() { gmp.Sleep(100 * time.Microsecond) })
		l.Close()
		rig.ShutDown(t, rt)
	}
}

func TestWokenTaskKeepsItsGroup(t *testing.T) {
	rt := rig.NewRuntime(t, gmp.Config{Procs: 2})
	g := must(rt.NewGroup(gmp.GroupConfig{Name: "readers"}))
	a, b := pair(t, polled, "tcp")
	defer caller(g.Go).start(func() {
		expect(t, b, "x")
		name, running := sched.Current().Group().Name, g.Stats().Running
		// On the portable engine a slow task may have been handed off.
		if name != "readers" || running+g.Stats().Blocked == 0 || rt.Root().Stats().Running != 0 {
			t.Errorf("it woke in %q, with %d of its group running", name, running)
		}
	})()
	awaitParked(t, rt, 1)
	say(t, a, "x")
}

func TestSocketsWorkWhileShutdownDrains(t *testing.T) {
	rt := rig.NewRuntime(t, gmp.Config{Procs: 2})
	l := listen(t, polled, "tcp")
	rt.Go(func() { serve(l) })
	over, cancel := context.WithCancel(context.Background())
	cancel()
	if rt.Shutdown(over) == nil {
		t.Fatal("Shutdown did not wait for the task that accepts")
	}
	c := must(net.Dial("tcp", l.Addr().String()))
	defer c.Close()
	for range 10 {
		say(t, c, "ping")
		expect(t, c, "ping")
	}
}

// A reset is reported on both sides, even to a poller that watches only one.
func TestPollerWakesAStrangerOnTheOtherSide(t *testing.T) {
	rt := rig.NewRuntime(t, gmp.Config{Procs: 1})
	eachCaller(t, func(t *testing.T, stranger caller) {
		for range 100 { // the stranger's own poller may see the reset first
			a, b := pair(t, polled, "unix")
			read := caller(rt.Go).start(func() { b.Read(make([]byte, 1)) })
			wrote := stranger.start(func() {
				if _, err := b.Write(make([]byte, 1<<20)); err == nil {
					t.Error("a write that nobody read succeeded")
				}
			})
			must(a.Read(make([]byte, 1)))
			awaitParked(t, rt, 1)
			a.Close()
			read()
			wrote()
		}
	})
}

func TestConnectionMovesBetweenRuntimesAndOutlivesThem(t *testing.T) {
	first, second := rig.NewRuntime(t, gmp.Config{Procs: 1}), rig.NewRuntime(t, gmp.Config{Procs: 1})
	a, b := pair(t, polled, "tcp")
	for _, rt := range []*gmp.Runtime{first, second, first} {
		parkedRead(t, rt, a, b)
	}
	rig.ShutDown(t, first)
	parkedRead(t, second, a, b)
	rig.ShutDown(t, second)
	defer caller(onGoroutines).start(func() { expect(t, b, "still here") })()
	say(t, a, "still here")
}

func TestShortReadHidesNothing(t *testing.T) {
	for name, between := range map[string]func(t *testing.T, a, b Conn){
		"a read that had timed out": func(t *testing.T, _, b Conn) {
			b.SetReadDeadline(longAgo)
			b.Read(make([]byte, 1))
			b.SetReadDeadline(time.Time{})
		},
		"an empty read": func(t *testing.T, _, b Conn) { b.Read(nil) },
		"a raw read":    func(t *testing.T, _, b Conn) { must(b.SyscallConn()).Read(func(uintptr) bool { return true }) },
		"a FIN":         func(t *testing.T, a, _ Conn) { a.CloseWrite() },
	} {
		t.Run(name, func(t *testing.T) {
			rt := rig.NewRuntime(t, gmp.Config{Procs: 1})
			a, b := pair(t, polled, "tcp")
			c, d := pair(t, polled, "tcp")
			parkedRead(t, rt, a, b)
			say(t, a, "more")
			parkedRead(t, rt, c, d) // so the poller has reported that too
			caller(rt.Go).run(func() {
				between(t, a, b)
				expect(t, b, "more")
			})
		})
	}
}

func TestReportedFINIsSeenAfterAShortRead(t *testing.T) {
	rt := rig.NewRuntime(t, gmp.Config{Procs: 1})
	a, b := pair(t, polled, "tcp")
	c, d := pair(t, polled, "tcp")
	parkedRead(t, rt, a, b)
	say(t, a, "last")
	a.CloseWrite()
	parkedRead(t, rt, c, d) // so no event is left to come
	caller(rt.Go).run(func() {
		expect(t, b, "last")
		if _, err := b.Read(make([]byte, 1)); err != io.EOF {
			t.Error(err)
		}
	})
}

func TestDataThatThePollerHasNotSeenIsNoTimeout(t *testing.T) {
	rt := rig.NewRuntime(t, gmp.Config{Procs: 1})
	a, b := pair(t, polled, "tcp")
	parkedRead(t, rt, a, b)
	fd := b.(*polledConn).fd
	// The task believes that it has emptied the socket, and no event will say otherwise.
	say(t, a, "xy")
	c, d := pair(t, polled, "tcp")
	parkedRead(t, rt, c, d)
	caller(rt.Go).run(func() { must(b.Read(make([]byte, 1))) })
	fd.drained = true
	defer caller(rt.Go).start(func() { expect(t, b, "y") })()
	awaitParked(t, rt, 1)
	b.SetReadDeadline(longAgo)
}

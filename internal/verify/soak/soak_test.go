package soak

import (
	"bytes"
	"io"
	"net"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gmp/gmp"
)

// hangTimeout leaves it to go test's timeout to say what is too slow, but ends in time for a dump.
func hangTimeout(t *testing.T) time.Duration {
	if deadline, ok := t.Deadline(); ok {
		return time.Until(deadline) / 2
	}
	return time.Hour
}

func briefly(hangTimeout time.Duration) Config {
	return Config{Seed: 1, Duration: 1, HangTimeout: hangTimeout, Policies: []gmp.Policy{gmp.DefaultPolicy}, Procs: []int{2}}
}

func TestEveryActivityBalancesAndCountsSomething(t *testing.T) {
	for _, a := range activities {
		t.Run(a.name, func(t *testing.T) {
			var counted uint64
			for seed := uint64(0); counted == 0; seed++ {
				if seed == 20 {
					t.Fatal("nothing was counted")
				}
				r := newRound(seed, gmp.DefaultPolicy, 2, []activity{a})
				if err := r.run(5*time.Millisecond, hangTimeout(t), t.Output()); err != nil {
					t.Fatal(err)
				}
				for u := range units {
					counted += r.ledgers[0][u].out.count.Load()
				}
			}
		})
	}
}

// once returns a mix that does f one time, and then nothing.
func once(f func(*agent)) []activity {
	var done atomic.Bool
	return []activity{{"faulty", func(a *agent) {
		if !done.Swap(true) {
			f(a)
		}
	}}}
}

func wantFailure(t *testing.T, c Config, mix []activity, want string) (log string) {
	t.Helper()
	var output strings.Builder
	_, err := run(c, mix, &output)
	want += `(?s:.*)gmp soak --seed 1 --engine ` + gmp.Engine() + ` --policy default --procs 2$`
	if err == nil || !regexp.MustCompile(want).MatchString(err.Error()) {
		t.Errorf("got error %v, want a match for %s", err, want)
	}
	return output.String()
}

func TestMishandledMessageFails(t *testing.T) {
	for want, mishandle := range map[string]func(*pipe, uint64){
		`1 of \d+ messages lost`:       func(*pipe, uint64) {},
		`1 of \d+ messages doubled`:    func(c *pipe, v uint64) { c.Send(v); c.Send(v) },
		`\d+ messages .* not the same`: func(c *pipe, v uint64) { c.Send(^v) },
	} {
		var sent atomic.Int64
		send := func(c *pipe, v uint64) {
			if sent.Add(1) == 1 {
				mishandle(c, v)
			} else {
				c.Send(v)
			}
		}
		mix := once(func(a *agent) {
			for sent.Load() == 0 { // a producer may get by with TrySend
				a.stream(send)
			}
		})
		wantFailure(t, briefly(hangTimeout(t)), mix, "faulty: "+want)
	}
}

func TestReorderedMessagesFail(t *testing.T) {
	wantFailure(t, briefly(hangTimeout(t)), once(func(a *agent) {
		c := gmp.NewChan[uint64](2)
		a.produce(2, func(v uint64) { c.Send(v ^ 1) })
		c.Close()
		a.consume(c)
	}), "faulty: message .* came after")
}

// A stutterer reads back each write twice, and both copies at once if there is room.
type stutterer struct {
	net.Conn
	writes chan []byte
	unread bytes.Buffer
}

func (s *stutterer) Close() error { return nil }

func (s *stutterer) Write(p []byte) (int, error) {
	s.writes <- bytes.Repeat(p, 2)
	return len(p), nil
}

func (s *stutterer) Read(p []byte) (int, error) {
	if s.unread.Len() == 0 {
		s.unread.Write(<-s.writes)
	}
	return s.unread.Read(p)
}

func TestDoubledWriteFails(t *testing.T) {
	wantFailure(t, briefly(hangTimeout(t)), once(func(a *agent) {
		conn := &stutterer{writes: make(chan []byte, 2)}
		a.exchange(conn, 1)
		a.exchange(conn, 1)
	}), "faulty: read 0x")
}

func TestLostTaskFails(t *testing.T) {
	wantFailure(t, briefly(hangTimeout(t)), once(func(a *agent) { a.counted(func() {}) }), "faulty: 1 of 1 tasks lost")
}

func TestGroupThatMisbehavesFails(t *testing.T) {
	for want, misbehave := range map[string]func(*agent, *groupTree, *node){
		"2 jobs are active at depth 0, over the limit of 1": func(a *agent, tree *groupTree, n *node) {
			n.active.Add(1)
			(&tenantJob{agent: a, tree: tree, home: n}).run()
		},
		"Wait returned before a job": func(a *agent, _ *groupTree, n *node) {
			j := &tenantJob{home: n}
			j.unfinished.Add(1)
			a.checkEnded(n, []*tenantJob{j})
		},
		"1 jobs got ErrFull, but Stats has 0 refused": func(a *agent, tree *groupTree, n *node) {
			n.turnedAway.Add(1)
			tree.audit(a)
		},
	} {
		wantFailure(t, briefly(hangTimeout(t)), once(func(a *agent) {
			a.inNewGroup(gmp.GroupConfig{}, func(g *gmp.Group) {
				n := &node{group: g}
				misbehave(a, &groupTree{nodes: []*node{n}, mostActive: [treeDepth]int{1}}, n)
			})
		}), "faulty: "+want)
	}
}

func TestUnplannedPanicFails(t *testing.T) {
	wantFailure(t, briefly(hangTimeout(t)), once(func(*agent) { panic("surprise") }), "panic: surprise")
}

func TestLeftoversFail(t *testing.T) {
	before, err := takeCensus()
	if err != nil {
		t.Fatal(err)
	}
	release := make(chan struct{})
	for range before.goroutines { // since the others may have been on their way out when counted
		go func() { <-release }()
	}
	err = before.awaitReturn(time.Millisecond, io.Discard)
	if close(release); err == nil || strings.Contains(err.Error(), " 0 goroutines") {
		t.Errorf("with goroutines left, got error %v", err)
	}
	if !countsDescriptors {
		t.Skip("descriptors are counted only on Linux")
	}
	for range before.descriptors {
		f, err := os.Open(os.DevNull)
		if err != nil {
			t.Fatal(err)
		}
		defer f.Close()
	}
	if err := before.awaitReturn(time.Millisecond, io.Discard); err == nil || strings.Contains(err.Error(), " 0 descriptors") {
		t.Errorf("with files left open, got error %v", err)
	}
}

func TestHangPrintsDumpAndSeed(t *testing.T) {
	before, err := takeCensus()
	if err != nil {
		t.Fatal(err)
	}
	forgotten := gmp.NewChan[int](0)
	log := wantFailure(t, briefly(100*time.Millisecond), once(func(*agent) { forgotten.Recv() }), "hung")
	for _, want := range []string{"goroutine profile", "Parked:", "\ntasks: "} {
		if !strings.Contains(log, want) {
			t.Errorf("the log lacks %q:\n%s", want, log)
		}
	}
	forgotten.Close()
	if err := before.awaitReturn(hangTimeout(t), t.Output()); err != nil {
		t.Error(err)
	}
}

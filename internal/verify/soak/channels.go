package soak

import (
	"context"

	"github.com/gmp/gmp"
)

type pipe = gmp.Chan[uint64]

func (a *agent) newPipe() *pipe { return gmp.NewChan[uint64](pick(a.rand, 0, 0, 1, 3, 64)) }

// produce sends n rising numbers whose upper halves are the same.
func (a *agent) produce(n int, send func(uint64)) {
	var sent batch
	first := a.rand.Uint64() << 32
	for i := range uint64(n) {
		send(first + i)
		sent.add(first + i)
	}
	a.ledger[messages].in.post(&sent)
}

// consume drains c, and checks that neighbours from one producer are in order.
func (a *agent) consume(c *pipe) {
	var received batch
	var last uint64
	for v := range c.All() {
		if v>>32 == last>>32 && v < last {
			a.failf("message %#x came after %#x", v, last)
		}
		last = v
		received.add(v)
	}
	a.ledger[messages].out.post(&received)
}

// stream has several producers and consumers share a channel.
func (a *agent) stream(send func(*pipe, uint64)) {
	c := a.newPipe()
	var consumers gmp.WaitGroup
	for range 1 + a.rand.IntN(3) {
		a.start(&consumers, func(a *agent) { a.consume(c) })
	}
	a.together(1+a.rand.IntN(3), func(a *agent) {
		try := a.oneIn(4)
		a.produce(a.size(20_000), func(v uint64) {
			if !try || !c.TrySend(v) {
				send(c, v)
			}
		})
	})
	c.Close()
	consumers.Wait()
}

// pipeline passes messages down a chain, which keeps the next slots busy.
func (a *agent) pipeline() {
	var wg gmp.WaitGroup
	head := a.newPipe()
	tail := head
	for range a.rand.IntN(8) {
		from, to := tail, a.newPipe()
		tail = to
		a.start(&wg, func(a *agent) {
			defer to.Close()
			var passed batch
			for v := range from.All() {
				to.Send(v)
				passed.add(v)
			}
			// Each hop is a message, out of one channel and into the next.
			a.ledger[messages].out.post(&passed)
			a.ledger[messages].in.post(&passed)
		})
	}
	a.start(&wg, func(a *agent) { a.consume(tail) })
	a.produce(a.size(20_000), head.Send)
	head.Close()
	wg.Wait()
}

// crossedSelects has both sides select over the same channels, each in its own order.
func (a *agent) crossedSelects() {
	pipes := make([]*pipe, 2+a.rand.IntN(3))
	for i := range pipes {
		pipes[i] = a.newPipe()
	}
	var consumers gmp.WaitGroup
	for range 1 + a.rand.IntN(3) {
		a.start(&consumers, func(a *agent) {
			var (
				received batch
				v        uint64
				ok       bool
				cases    []gmp.Case
			)
			for _, i := range a.rand.Perm(len(pipes)) {
				cases = append(cases, pipes[i].RecvCase(&v, &ok))
			}
			for open := len(cases); open > 0; {
				if i := gmp.Select(cases...); ok {
					received.add(v)
				} else {
					cases[i] = gmp.Case{}
					open--
				}
			}
			a.ledger[messages].out.post(&received)
		})
	}
	a.together(1+a.rand.IntN(3), func(a *agent) {
		var next uint64
		var cases []gmp.Case
		for range 3 { // so a channel may be named twice
			cases = append(cases, pick(a.rand, pipes...).SendCase(&next))
		}
		a.produce(a.size(4000), func(v uint64) {
			next = v
			gmp.Select(cases...)
		})
	})
	for _, c := range pipes {
		c.Close()
	}
	consumers.Wait()
}

// soon returns a context that ends in a moment, by a task or by Go's own timer.
func (a *agent) soon() (context.Context, context.CancelFunc) {
	if a.oneIn(2) {
		return context.WithTimeout(context.Background(), a.moment())
	}
	ctx, cancel := context.WithCancel(context.Background())
	timer := gmp.AfterFunc(a.moment(), cancel)
	return ctx, func() {
		timer.Stop()
		cancel()
	}
}

// persist calls try with one short-lived context after another, until it succeeds.
func (a *agent) persist(try func(context.Context) error) {
	for {
		ctx, cancel := a.soon()
		err := try(ctx)
		expired := ctx.Err()
		cancel()
		if err == nil || err != expired && !a.check(err) {
			return
		}
		gmp.Yield()
	}
}

// cancelledTransfers races sends and receives against their contexts.
func (a *agent) cancelledTransfers() {
	c := a.newPipe()
	var wg gmp.WaitGroup
	a.start(&wg, func(a *agent) {
		defer c.Close()
		a.produce(a.size(40), func(v uint64) {
			a.persist(func(ctx context.Context) error { return c.SendContext(ctx, v) })
		})
	})
	a.together(2, func(a *agent) {
		var v uint64
		for ok := true; ok; {
			a.persist(func(ctx context.Context) (err error) {
				if a.oneIn(2) {
					v, ok, err = c.RecvContext(ctx)
				} else if gmp.Select(gmp.DoneCase(ctx), c.RecvCase(&v, &ok)) == 0 {
					err = ctx.Err()
				}
				return err
			})
			if ok {
				a.ledger[messages].out.add(v)
			}
		}
	})
	wg.Wait()
}

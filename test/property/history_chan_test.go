package property_test

import (
	"context"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/gmp/gmp"
)

// A queue is the state of a buffered channel. An unbuffered one has no such
// model, since its send and receive are one event; the interpreter covers it.
type queue struct {
	values string
	closed bool
}

func queueModel(capacity int) model[queue] {
	return func(q queue, c call) (bool, queue) {
		value := string([]byte{byte(c.n)})
		switch c.method {
		case "sent":
			return !q.closed && len(q.values) < capacity, queue{values: q.values + value}
		case "found full":
			return !q.closed && len(q.values) == capacity, q
		case "panicked":
			return q.closed, q
		case "received":
			if !c.ok {
				return q.closed && q.values == "" && c.n == 0, q
			}
			if q.values == "" {
				return false, q
			}
			return q.values[:1] == value, queue{q.values[1:], q.closed}
		case "found empty":
			return !q.closed && q.values == "", q
		case "measured":
			return len(q.values) == c.n, q
		case "closed":
			return !q.closed, queue{q.values, true}
		}
		return c.method == "timed out", q
	}
}

type channel interface {
	SendContext(context.Context, int) error
	RecvContext(context.Context) (int, bool, error)
	TrySend(int) bool
	TryRecv() (int, bool, bool)
	Len() int
	Close()
}

// withEarlyCancel calls f with a context that a task will soon cancel, so that no client waits for good.
func withEarlyCancel(r *rand.Rand, f func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer gmp.AfterFunc(time.Duration(r.IntN(20_000)), cancel).Stop()
	f(ctx)
}

func useChannel(c channel, r *rand.Rand, value int) (result call) {
	defer func() {
		if recover() != nil {
			result = call{method: "panicked"}
		}
	}()
	result.method = "timed out"
	switch n := r.IntN(24); {
	case n < 6:
		withEarlyCancel(r, func(ctx context.Context) {
			if c.SendContext(ctx, value) == nil {
				result = call{method: "sent", n: value}
			}
		})
	case n < 12:
		withEarlyCancel(r, func(ctx context.Context) {
			if v, ok, err := c.RecvContext(ctx); err == nil {
				result = call{"received", v, ok}
			}
		})
	case n < 17:
		if c.TrySend(value) {
			return call{method: "sent", n: value}
		}
		return call{method: "found full"}
	case n < 21:
		if v, ok, ready := c.TryRecv(); ready {
			return call{"received", v, ok}
		}
		return call{method: "found empty"}
	case n < 23:
		return call{method: "measured", n: c.Len()}
	default:
		c.Close()
		return call{method: "closed"}
	}
	return result
}

func channelSubject(wrap func(*gmp.Chan[int]) channel) subject {
	const calls = 6
	return func(r *rand.Rand) error {
		capacity := 1 + r.IntN(3)
		c, h := wrap(gmp.NewChan[int](capacity)), new(history)
		clients(r, func(client int, r *rand.Rand) {
			for i := range calls {
				h.record(func() call { return useChannel(c, r, 1+client*calls+i) })
				maybeYield(r)
			}
		})
		return queueModel(capacity).check(h)
	}
}

func TestChanIsLinearizable(t *testing.T) {
	checkLinearizable(t, channelSubject(func(c *gmp.Chan[int]) channel { return c }))
}

// A forgetfulChan drops a value that arrives just as the receiver is cancelled.
type forgetfulChan struct{ *gmp.Chan[int] }

func (c forgetfulChan) RecvContext(ctx context.Context) (int, bool, error) {
	v, ok, _ := c.Chan.RecvContext(ctx)
	gmp.Checkpoint()
	return v, ok, ctx.Err()
}

func TestForgetfulChanIsCaught(t *testing.T) {
	checkCaught(t, channelSubject(func(c *gmp.Chan[int]) channel { return forgetfulChan{c} }))
}

package gmp

import (
	"context"
	"iter"
)

// A Sender is the sending half of a [Chan], as chan<- T is of a channel. Its zero
// value is a nil channel.
type Sender[T any] struct{ c *Chan[T] }

// Sender returns a view of c that can only send and close.
func (c *Chan[T]) Sender() Sender[T] { return Sender[T]{c} }

// Send is [Chan.Send].
func (s Sender[T]) Send(v T) { s.c.Send(v) }

// TrySend is [Chan.TrySend].
func (s Sender[T]) TrySend(v T) bool { return s.c.TrySend(v) }

// SendContext is [Chan.SendContext].
func (s Sender[T]) SendContext(ctx context.Context, v T) error { return s.c.SendContext(ctx, v) }

// SendCase is [Chan.SendCase].
func (s Sender[T]) SendCase(v *T) Case { return s.c.SendCase(v) }

// Close is [Chan.Close].
func (s Sender[T]) Close() { s.c.Close() }

// Len is [Chan.Len].
func (s Sender[T]) Len() int { return s.c.Len() }

// Cap is [Chan.Cap].
func (s Sender[T]) Cap() int { return s.c.Cap() }

// A Receiver is the receiving half of a [Chan], as <-chan T is of a channel. Its
// zero value is a nil channel.
type Receiver[T any] struct{ c *Chan[T] }

// Receiver returns a view of c that can only receive.
func (c *Chan[T]) Receiver() Receiver[T] { return Receiver[T]{c} }

// Recv is [Chan.Recv].
func (r Receiver[T]) Recv() (v T, ok bool) { return r.c.Recv() }

// TryRecv is [Chan.TryRecv].
func (r Receiver[T]) TryRecv() (v T, ok, ready bool) { return r.c.TryRecv() }

// RecvContext is [Chan.RecvContext].
func (r Receiver[T]) RecvContext(ctx context.Context) (v T, ok bool, err error) {
	return r.c.RecvContext(ctx)
}

// RecvCase is [Chan.RecvCase].
func (r Receiver[T]) RecvCase(v *T, ok *bool) Case { return r.c.RecvCase(v, ok) }

// All is [Chan.All].
func (r Receiver[T]) All() iter.Seq[T] { return r.c.All() }

// Len is [Chan.Len].
func (r Receiver[T]) Len() int { return r.c.Len() }

// Cap is [Chan.Cap].
func (r Receiver[T]) Cap() int { return r.c.Cap() }

//go:build !linux

package netpoll

import (
	"errors"
	"time"
)

// A Poller cannot be made on this system.
type Poller[T any] struct{}

// A Batch is the space for one call of Wait.
type Batch[T any] struct{}

// New fails.
func New[T any]() (*Poller[T], error) { return nil, errors.ErrUnsupported }

func (*Poller[T]) Watch(int, Token, Readiness, T) (Token, error) {
	return Token{}, errors.ErrUnsupported
}
func (*Poller[T]) Watched() int                             { return 0 }
func (*Poller[T]) Wait(time.Duration, *Batch[T]) []Event[T] { return nil }
func (*Poller[T]) Poll(*Batch[T]) []Event[T]                { return nil }
func (*Poller[T]) Wake()                                    {}
func (*Poller[T]) Close()                                   {}

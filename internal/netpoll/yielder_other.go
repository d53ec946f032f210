//go:build !unix

package netpoll

import "runtime"

// A Yielder lets a busy goroutine give way to others. On this system it cannot
// make Go look at the network.
type Yielder struct{}

// Yield is Gosched.
func (*Yielder) Yield() { runtime.Gosched() }

// Close does nothing.
func (*Yielder) Close() {}

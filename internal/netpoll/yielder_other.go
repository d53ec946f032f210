//go:build !unix

package netpoll

import "runtime"

// Yielders let busy goroutines give way to others. On this system they cannot
// make Go look at the network.
type Yielders struct{}

// Yield is Gosched.
func (*Yielders) Yield() { runtime.Gosched() }

// Close does nothing.
func (*Yielders) Close() {}

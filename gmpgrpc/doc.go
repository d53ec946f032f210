// Package gmpgrpc runs gRPC handlers in gmp groups, so that tenants or methods have
// their own shares, limits and accounts. It is a module of its own, so that gmp
// does not depend on gRPC.
//
// Make the groups with Preempt and MaxQueueDelay set in their [gmp.GroupConfig].
// Handlers call libraries, which never call [gmp.Checkpoint], so without Preempt a
// long call keeps its processor while others wait. MaxQueueDelay sheds load.
//
// # Refusals
//
// A call is refused, and its handler is not run, with one of these codes:
//
//	ResourceExhausted  the group is overloaded
//	Unavailable        the group or its runtime is closed
//	DeadlineExceeded   the call's deadline passed while it was queued
//	Canceled           the call was cancelled while it was queued
//
// What a handler returns is passed on as it is, even if that is [gmp.ErrFull].
//
// # Order of interceptors
//
// The interceptors that follow these in a chain are part of the job. Put recovery,
// logging and authentication before them: the first two then see refusals and
// panics, and Pick knows who is calling. A handler's panic continues in the server's
// goroutine as a [*gmp.PanicError], which has the original value and stack.
package gmpgrpc

// Package modelcheck runs concurrent code under every interleaving of its atomic
// operations, up to a number of preemptions. The build tag modelcheck puts package
// atomics on top of it, so what is checked is the source that ships.
//
// A scenario is a function that sets something up, calls [Race] once, and looks at
// the result. [Check] calls it once for each schedule. Its threads are goroutines,
// of which one runs at a time; a thread that switches stacks is still one thread.
//
// Each operation on a [Variable] is a scheduling point, unless it commutes with all
// that the other threads do (contention.go). A loop that waits for another thread
// blocks until something that it read has changed (spin.go). A thread that is
// preempted may take its latest release stores with it (buffer.go).
//
// Whatever lies between two scheduling points is one step, so a data race on plain
// memory goes unseen unless a scheduling point falls inside it.
//
// Outside Check, everything here is the ordinary operation.
package modelcheck

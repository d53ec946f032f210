// Package network is the sockets of a test, in memory. It answers the system calls that packages net and
// internal/poll make, as Linux would, so all above them is Go's own: the types, the addresses and the errors.
//
// It has no tasks. What is sent is queued at the receiver at once, with the time at which it arrives (stream.go,
// datagram.go), and a task that waits has that time as its deadline (wait.go). In the fair schedule everything
// arrives at once and whole. In others, that is left to chance, and to the faults that the test has asked for (host.go).
//
// Only a stage's actors call it, one at a time.
package network

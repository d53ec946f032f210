// Package sched is the scheduler: tasks (G), machines (M) and processors (P).
// It knows nothing of channels, locks or sockets; it offers them Enter, Park and Ready.
// docs/scheduler.md has a glossary, a reading order, and a table from the names in
// Go's proc.go to ours.
//
// # The shape of it
//
// Each machine has a base (machine.go): a goroutine that searches for work, spins and
// sleeps, and never runs a task. To run one it switches to the task's stack.
// From then on the stacks switch straight to each other (park.go), and a task
// that never blocks just runs on the stack that is already there (task.go).
// The base gets control back only when the local queue has nothing to offer.
//
// A processor serves one group at a time, for a turn (group_fair.go). Within a turn
// there is only the textbook algorithm (search.go): next slot, local queue, global
// queue, other processors (steal.go), spin (spin.go), sleep (idle.go).
//
// # One lock per processor
//
// A hand-off (handoff.go) may take a processor away at any instant, so every
// use of a processor must begin with an atomic operation that proves it is
// still ours. Given that, a lock-free queue would only add a second one. So a
// single spin lock guards a processor's owner, its queues and its idle stacks,
// and thieves take it too, as they do in Linux. They look before they lock, and
// hold it only to copy.
//
// # Rejected
//
//   - A scheduler goroutine between tasks. It doubles the cost of a switch.
//   - Holding a channel's lock across the switch. It makes the lock contended
//     for five times as long; instead, nobody resumes a stack until it is Asleep.
//   - Waking a processor whenever the next slot is filled. A pair of tasks that
//     talk quickly then spend their time waking a thief that finds nothing.
//   - Sending a woken task back to the processor that it last ran on. It cuts the
//     sieve's migrations tenfold, but doubles its time.
//   - Time slices from the monitor. It is a goroutine, so it is late exactly
//     when every core is busy. Machines count down to a clock read (point.go).
package sched

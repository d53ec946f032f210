// Package facade is what translated code calls. It is not for people: its names
// and shapes suit package translate, and the two change together.
//
// Channel types stay native. The native channel keeps the buffer and the closed
// flag, and is never waited on. Tasks wait in queues beside it.
// Everything else stands in for a name in the standard library. A type keeps its
// name, because that is also the name of a field that embeds it.
//
// Every function works from an ordinary goroutine too, since the standard library
// calls back into translated code from its own.
//
// # The language
//
//	lang_main.go     func main, on the scheduler or, with --seed, on a stage
//	lang_go.go       the go statement
//	lang_loop.go     the check in a loop, on a stage
//	lang_map.go      range over a map, in an order that the schedule decides
//	lang_map_writes.go  writes to a map that could overlap
//	chan_send.go     c <- v
//	chan_receive.go  <-c, range, len and cap
//	chan_close.go    close
//	chan_select.go   select
//	chan_glance.go   its first look, with no lock
//	chan_case.go     a send or a receive, as package wait sees it
//	chan_table.go    the queues beside each channel, and their locks
//	chan_record.go   its buffer
//	chan_outside.go  channels that untranslated code uses too
//
// # The standard library
//
// A file is named for the package that it stands for: context.go, gmp.go, io.go, iter.go, maps.go, math_rand.go,
// net*.go, os*.go, reflect*.go, runtime*.go, sync*.go, testing*.go and time.go.
//
// # Native packages
//
//	hooks.go         their checks and their waits
//	hooks_staged.go  their locks, their clock and their chance, on a stage
//	poll*.go         their sockets
//	pulse*.go        what makes checks due
//
// # What they share
//
//	scheduler.go     the program's runtime, and its trace
//	groups.go        the groups of --group
//	staged.go        what is kept for the stage
//	identities.go    its tables by address
//	race.go          the race detector's edges
//	uncontrolled.go  calls that a schedule cannot control, and the random delays used instead
//
// It is one package because timers, contexts and reflect all work on the channels' queues
// and under their locks, and a receive must in turn recognize a timer's channel.
package facade

// Package parallel spreads a computation over gmp's processors, and costs little
// when none is free. There is no grain size or cutoff to choose.
//
//   - [For], [Map], [Reduce] and [Find] work on a range of indexes, and have
//     counterparts for slices. [ForSpans] and [ReduceSpans] are for the briefest work.
//   - [Recurse] is for divide and conquer.
//   - [Sort], [SortFunc] and [SortStableFunc] are shaped like package slices'.
//   - [Stream] maps a sequence, in order and in bounded memory.
//
// Called in a task, the work runs as that task's children: in its group, at its
// weight, and with scheduling points of its own. Called in an ordinary goroutine, it
// runs in the root group of [gmp.Default]. Calls nest freely.
//
// The functions that are passed in run at the same time as each other, and must
// not wait for each other. If one panics or calls Goexit, that continues in the
// caller once the others have ended, a panic as a [*gmp.PanicError].
package parallel

package workload

// A Pool is another library's way to run functions. The peer benchmarks implement
// it once for each library, in that library's own idiom.
type Pool interface {
	// Go starts task. Any goroutine may call it.
	Go(task func())
	// Batch returns a function, which may be called many times, that starts
	// every task and waits for them.
	Batch(tasks []func()) (run func())
	// Join runs a in the caller and b in the pool, and waits for both.
	Join(a, b func())
}

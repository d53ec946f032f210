//go:build !race && !purego && !modelcheck && !countwrites

package atomics

// Publish stores v with release ordering.
//
// Every amd64 store is a release, and the compiler keeps memory operations
// ahead of a store that follows them. sync/atomic would use XCHG, which doubles
// the cost of a lock and unlock.
func (w *Word) Publish(v int32) { w.v = v }

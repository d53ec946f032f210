//go:build (!amd64 || race || purego) && !modelcheck && !countwrites

package atomics

import "sync/atomic"

// Publish stores v with release ordering.
func (w *Word) Publish(v int32) { atomic.StoreInt32(&w.v, v) }

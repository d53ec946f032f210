//go:build countwrites

package engine

// Callers is Stack.Callers for any goroutine that C has not called. The portable engine
// may leave pcs as it is.
func Callers(pcs *[8]uintptr) { walkFrames(pcs) }

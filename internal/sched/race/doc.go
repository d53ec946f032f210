// Package race keeps gmp's own bookkeeping from hiding its users' data races.
//
// The race detector takes any two uses of one atomic or lock for an ordering. So
// where gmp shares something between callers that are otherwise unrelated, it
// brackets the use with Hide and Show. Only synchronization is hidden: plain
// memory is still checked, so the bracket must not be what guards any.
//
// In an explored test it goes further: see context.go.
//
// Without -race, nothing here does anything.
package race

// Package atomics holds every atomic and lock that the scheduler uses, and the ways
// that its machines start, sleep and wake, so that the build tag modelcheck can swap
// them all for a model checker's. Under the tag countwrites, they tell an observer of
// every write.
package atomics

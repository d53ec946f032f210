// Package sharing counts the writes that processors make to the same cache lines. Those are
// what limits a scheduler on many cores, and they can be counted on few.
//
// The counter needs the build tag countwrites. Command count prints what it finds, and
// command project builds on that. docs/performance.md has the method and its limits.
package sharing

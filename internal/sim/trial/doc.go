// Package trial runs a function under many schedules, on a stage.Stage, and
// explains the first that goes wrong. gmptest and "gmp test" are its two faces.
//
// A plan (plan.go) holds all that decides one schedule. A director (director.go)
// executes a plan, moving the clock as it goes (pace.go), and gives a verdict. The
// search (search.go) tries plans until one fails, runs it again to be sure, shrinks
// it, and runs it once more to write down its story (story.go). All that happens
// on a goroutine of its own, while the caller is the watchdog (watchdog.go).
//
// A Process (process*.go) is the director of a whole test binary, whose tasks outlive schedules.
// Package harness does its searching.
package trial

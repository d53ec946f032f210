// Package harness is the part of "gmp test" that runs inside the test binary.
//
// The process that go test starts is a supervisor, and runs none of the program's code. It starts the
// same binary again as a worker, one at a time (process.go). A worker is an ordinary run of the tests,
// with their initialization, their TestMain and Go's own package testing, but all on one lasting stage
// (worker*.go). Package testing tells it what it is doing (worker_hooks.go).
//
// A worker gives each test its first run, which is the one that package testing reports. If it is to search,
// it then repeats the test under other schedules, as -count would (search*.go), within its limits (directive.go, budget.go).
//
// Repeats leave their mark on package variables, so a failure after one is only a suspicion. The rule
// of the supervisor is that a failure counts only in a clean worker: one that has run each earlier test
// once, or not at all. It judges first runs (supervisor.go), confirms what a search has found and replays its
// token (confirm.go), and leaves to go test what translation would distort (referee.go). What it prints is
// the last worker's output, with each test's part taken from the worker that decided it (output.go, report.go).
//
// Before a search it tries the saved schedules (saved.go), and it lets through the findings of a baseline
// (baseline.go). Its verdicts also go to gmp test (notes.go), which sums them up (summary.go).
package harness

// Package harness is the part of "gmp test" that runs inside the test binary.
//
// Package variables outlive a schedule, and a schedule that fails may leave them in any
// state. So the process that go test starts runs no test itself. For each, it is a
// coordinator (coordinator.go), which starts the same binary again as workers (worker.go)
// and gives each a job. A worker sends back a record (record.go) of what the test logged,
// which the coordinator reports to package testing. So -v, -json and the exit status need
// no help.
//
// No failure is reported with a token until a fresh process has replayed it.
package harness

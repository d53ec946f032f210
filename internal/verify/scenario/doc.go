// Package scenario holds the black-box tests of package gmp. Most run under every
// policy, and from tasks and ordinary goroutines alike.
//
// For coverage: go test -coverpkg=.,./internal/sched/...,./internal/wait ./internal/verify/scenario
package scenario

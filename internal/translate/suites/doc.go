// Package suites checks gmp run and gmp test against code that others wrote, which it
// reads in place. It is slow and downloads three modules, so it runs only when asked:
//
//	go test ./internal/translate/suites -v -suites
//
// What does not pass is listed, with the reason, in testdata/exceptions.txt.
package suites

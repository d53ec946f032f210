//go:build !race

package gmptest_test

const raceEnabled = false

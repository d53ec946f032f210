//go:build !race

package sched

const checked = false

//go:build !race && !modelcheck

package sched

const checked = false

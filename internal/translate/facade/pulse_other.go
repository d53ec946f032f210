//go:build !linux

package facade

// keepPulse does nothing here, so checks become due only when Go lets the monitor run.
func keepPulse() {}

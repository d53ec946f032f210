//go:build !linux

package facade

// isSocket is false where gmp has no poller.
func isSocket(int) bool { return false }

//go:build !linux

package facade

// isSocket is false where gmp has no poller.
func isSocket(int) bool { return false }

func isRegular(int) bool { return false }

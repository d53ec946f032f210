//go:build !(amd64 || arm64) || purego || race || msan || asan

package gmpnet

import "syscall"

// These tell the sanitizers what the kernel touches, and that a write comes before
// the read that sees it.

func receive(fd int, p []byte) (int, error) { return syscall.Read(fd, p) }
func send(fd int, p []byte) (int, error)    { return syscall.Write(fd, p) }

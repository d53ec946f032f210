//go:build unix

package scenario

import "syscall"

func readDescriptor(fd uintptr) { syscall.Read(int(fd), make([]byte, 1)) }

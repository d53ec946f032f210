//go:build unix

package gmp_test

import "syscall"

func readDescriptor(fd uintptr) { syscall.Read(int(fd), make([]byte, 1)) }

package scenario

import "syscall"

func readDescriptor(fd uintptr) { syscall.Read(syscall.Handle(fd), make([]byte, 1)) }

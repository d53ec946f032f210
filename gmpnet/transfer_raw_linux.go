//go:build (amd64 || arm64) && !purego && !race && !msan && !asan

package gmpnet

import (
	"syscall"
	"unsafe"
)

// A call that cannot block need not tell Go's scheduler, which would wake its
// monitor and might give the thread's work away. But nothing can preempt such a
// call, so a long copy is made the ordinary way. recvfrom and sendto are read and
// write without the file layer's checks.
const maxRawTransfer = 64 << 10

func receive(fd int, p []byte) (int, error) {
	if len(p) > maxRawTransfer {
		return syscall.Read(fd, p)
	}
	return transfer(syscall.SYS_RECVFROM, fd, p)
}

func send(fd int, p []byte) (int, error) {
	if len(p) > maxRawTransfer {
		return syscall.Write(fd, p)
	}
	return transfer(syscall.SYS_SENDTO, fd, p)
}

func transfer(call uintptr, fd int, p []byte) (int, error) {
	n, _, errno := syscall.RawSyscall6(call, uintptr(fd),
		uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)), syscall.MSG_DONTWAIT|syscall.MSG_NOSIGNAL, 0, 0)
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}

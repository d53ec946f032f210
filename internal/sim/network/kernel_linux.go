package network

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

// Supported says whether sockets can be in memory on this system.
const Supported = true

const reusePort = 15

func makeSocketFile(name string) error {
	if len(name) >= len(syscall.RawSockaddrUnix{}.Path) {
		return syscall.EINVAL
	}
	err := syscall.Mknod(name, syscall.S_IFSOCK|0o777, 0)
	if err == syscall.EEXIST {
		return syscall.EADDRINUSE
	}
	return err
}

func fileIdentity(name string) (string, error) {
	var info syscall.Stat_t
	if len(name) >= len(syscall.RawSockaddrUnix{}.Path) {
		return "", syscall.EINVAL
	}
	err := syscall.Stat(name, &info)
	return fmt.Sprint(info.Dev, " ", info.Ino), err
}

// kernelHasPort looks without connecting, which another process would notice.
func kernelHasPort(stream bool, number uint16) bool {
	const listening, unconnected = "0A", "07"
	table, state := "udp", unconnected
	if stream {
		table, state = "tcp", listening
	}
	for _, name := range []string{table, table + "6"} {
		text, _ := os.ReadFile("/proc/net/" + name)
		for line := range strings.Lines(string(text)) {
			if fields := strings.Fields(line); len(fields) > 3 && fields[3] == state && strings.HasSuffix(fields[1], fmt.Sprintf(":%04X", number)) {
				return true
			}
		}
	}
	return false
}

func kernelHasName(name string) bool {
	text, _ := os.ReadFile("/proc/net/unix")
	return strings.Contains(string(text), " "+name+"\n") || strings.Contains(string(text), "/"+name[strings.LastIndex(name, "/")+1:]+"\n")
}

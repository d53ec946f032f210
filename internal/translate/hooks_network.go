package translate

import (
	"fmt"
	"go/ast"
	"go/types"
	"strings"

	"github.com/gmp/gmp/internal/sim/network"
)

// In a test, sockets may be in memory. The cut is just above the system calls of packages net and internal/poll,
// which have a Go signature there, and change seldom. Each goes to a wrapper, that tells from the descriptor
// whether to make it, or to call the method of that name in package network.

func call(pkg, function, signature string) hook {
	return hook{pkg: pkg, function: function, signature: signature, kind: systemCall, from: explored}
}

func needsKernel(function, why string) hook {
	return tell("internal/poll", function, "needsKernel", "func(int, string)", fmt.Sprintf("fd.Sysfd, %q", why))
}

var networkHooks = []hook{
	call("net", "syscall.Socket", "(int, int, int) (int, error)"),
	call("net", "syscall.Bind", "(int, syscall.Sockaddr) error"),
	call("net", "syscall.Connect", "(int, syscall.Sockaddr) error"),
	call("net", "syscall.Listen", "(int, int) error"),
	call("net", "syscall.Getpeername", "(int) (syscall.Sockaddr, error)"),
	call("net", "syscall.Getsockname", "(int) (syscall.Sockaddr, error)"),
	call("net", "syscall.GetsockoptInt", "(int, int, int) (int, error)"),
	call("net", "syscall.SetsockoptInt", "(int, int, int, int) error"),
	tell("net", "socket", "socket", "func(any, any)", "laddr, raddr"),
	tell("net", "Resolver.LookupHost", "resolve", "func(*string)", "&host"),
	tell("net", "Resolver.lookupIPAddr", "resolve", "func(*string)", "&host"),

	call("internal/poll", "syscall.Accept4", "(int, int) (int, syscall.Sockaddr, error)"),
	call("internal/poll", "syscall.Close", "(int) error"),
	call("internal/poll", "syscall.Shutdown", "(int, int) error"),
	call("internal/poll", "syscall.GetsockoptInt", "(int, int, int) (int, error)"),
	call("internal/poll", "syscall.SetsockoptInt", "(int, int, int, int) error"),
	call("internal/poll", "syscall.SetsockoptLinger", "(int, int, int, *syscall.Linger) error"),
	call("internal/poll", "syscall.Read", "(int, []byte) (int, error)"),
	call("internal/poll", "syscall.Recvfrom", "(int, []byte, int) (int, syscall.Sockaddr, error)"),
	call("internal/poll", "syscall.Recvmsg", "(int, []byte, []byte, int) (int, int, int, syscall.Sockaddr, error)"),
	call("internal/poll", "unix.RecvfromInet4", "(int, []byte, int, *syscall.SockaddrInet4) (int, error)"),
	call("internal/poll", "unix.RecvfromInet6", "(int, []byte, int, *syscall.SockaddrInet6) (int, error)"),
	call("internal/poll", "unix.RecvmsgInet4", "(int, []byte, []byte, int, *syscall.SockaddrInet4) (int, int, int, error)"),
	call("internal/poll", "unix.RecvmsgInet6", "(int, []byte, []byte, int, *syscall.SockaddrInet6) (int, int, int, error)"),
	call("internal/poll", "syscall.Write", "(int, []byte) (int, error)"),
	call("internal/poll", "writev", "(int, []syscall.Iovec) (uintptr, error)"),
	call("internal/poll", "syscall.Sendto", "(int, []byte, int, syscall.Sockaddr) error"),
	call("internal/poll", "syscall.SendmsgN", "(int, []byte, []byte, syscall.Sockaddr, int) (int, error)"),
	call("internal/poll", "unix.SendtoInet4", "(int, []byte, int, *syscall.SockaddrInet4) error"),
	call("internal/poll", "unix.SendtoInet6", "(int, []byte, int, *syscall.SockaddrInet6) error"),
	call("internal/poll", "unix.SendmsgNInet4", "(int, []byte, []byte, *syscall.SockaddrInet4, int) (int, error)"),
	call("internal/poll", "unix.SendmsgNInet6", "(int, []byte, []byte, *syscall.SockaddrInet6, int) (int, error)"),

	// These then say that they have not handled the copy.
	tell("net", "sendFile", "inMemory", "func(int) bool", "c.pfd.Sysfd"),
	tell("internal/poll", "SendFile", "inMemory", "func(int) bool", "dstFD.Sysfd"),
	tell("internal/poll", "Splice", "inMemory", "func(int) bool", "dst.Sysfd|src.Sysfd"),
	{pkg: "internal/poll", function: "FD.RawControl", from: explored, kind: notice, variable: "control",
		signature: "func(int, func(uintptr)) bool", arguments: "fd.Sysfd, f", results: "nil"},
	tell("internal/poll", "FD.RawRead", "raw", "func(int)", "fd.Sysfd"),
	tell("internal/poll", "FD.RawWrite", "raw", "func(int)", "fd.Sysfd"),
	needsKernel("FD.Dup", "asks for a socket's file"),
	needsKernel("FD.SetsockoptIPMreq", "joins a multicast group"),
	needsKernel("FD.SetsockoptIPMreqn", "joins a multicast group"),
	needsKernel("FD.SetsockoptIPv6Mreq", "joins a multicast group"),
}

// rawTransfers are the calls that a program may make by itself on the descriptor of a socket in memory, as gRPC does.
var rawTransfers = map[string]string{"syscall": "Read Write", "golang.org/x/sys/unix": "Read Write"}

const systemCallImports = "import \"syscall\"\nimport \"internal/syscall/unix\"\n"

func (h hook) method() string {
	name := h.function[strings.Index(h.function, ".")+1:]
	return strings.ToUpper(name[:1]) + name[1:]
}

func (r *rewriter) hookSystemCall(h hook, n ast.Node) {
	if call, ok := n.(*ast.CallExpr); ok && !strings.Contains(h.function, ".") {
		n = call.Fun
	} else if _, ok := n.(*ast.SelectorExpr); !ok {
		return
	}
	if types.ExprString(n.(ast.Expr)) == h.function {
		r.replaceNode(n, text("%s%s", supportPrefix, h.method()))
		r.declare("var _ = " + h.function) // so that its package is still used
	}
}

func (h hook) systemCallWrapper() string {
	list, results, _ := strings.Cut(h.signature[1:], ")")
	var params, args []string
	for i, typ := range strings.Split(list, ", ") {
		args = append(args, fmt.Sprint("a", i))
		params = append(params, args[i]+" "+typ)
	}
	inMemory := fmt.Sprint("a0 >= ", network.FirstDescriptor, " && ", supportPrefix, "sockets != nil")
	if h.method() == "Socket" {
		inMemory = supportPrefix + "sockets != nil"
	}
	return fmt.Sprintf("func %[1]s%[2]s(%[3]s)%[4]s { if %[5]s { return %[1]ssockets.(interface{ %[2]s%[6]s }).%[2]s(%[7]s) }; return %[8]s(%[7]s) }\nvar _ = unix.Fcntl\n",
		supportPrefix, h.method(), strings.Join(params, ", "), results, inMemory, h.signature, strings.Join(args, ", "), h.function)
}

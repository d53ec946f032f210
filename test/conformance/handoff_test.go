package conformance_test

import (
	"net"
	"testing"
	_ "unsafe" // for go:linkname

	"golang.org/x/net/nettest"

	"github.com/gmp/gmp/gmpnet"
	"github.com/gmp/gmp/internal/verify/rig"
)

// handedOff is how gmpnet waits on systems with no poller, so on Linux no exported name
// leads to it. Only its first field is declared. If gmpnet renames it, the test panics.
//
//go:linkname handedOff github.com/gmp/gmp/gmpnet.handedOff
var handedOff struct {
	conn func(c gmpnet.Conn, network string) (gmpnet.Conn, error)
}

func handedOffPair(t *testing.T, network string) (dialed, accepted net.Conn) {
	adopt := func(c net.Conn) net.Conn {
		adopted, err := handedOff.conn(c.(gmpnet.Conn), network)
		rig.Check(t, err)
		return adopted
	}
	l, err := nettest.NewLocalListener(network)
	rig.Check(t, err)
	dialed, accepted = connect(t, net.Dial, l)
	return adopt(dialed), adopt(accepted)
}

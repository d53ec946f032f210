package soak

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmpnet"
)

// mostConnections is for one round. A closed connection holds its port for a minute.
const mostConnections = 6

// echo sends numbers over loopback and reads them back.
func (a *agent) echo() {
	if a.connections.Add(1) > mostConnections {
		return
	}
	listener, err := gmpnet.Listen("tcp", "127.0.0.1:0")
	if !a.check(err) {
		return
	}
	var wg gmp.WaitGroup
	defer wg.Wait()
	defer listener.Close()
	a.start(&wg, func(a *agent) {
		if conn, err := listener.Accept(); a.check(err) {
			defer conn.Close()
			_, err := io.Copy(conn, conn)
			a.check(err)
		}
	})
	conn, err := gmpnet.Dial("tcp", listener.Addr().String())
	if !a.check(err) {
		return
	}
	defer conn.Close()

	a.check(conn.SetReadDeadline(time.Now().Add(a.moment())))
	if _, err := readNumber(conn); !errors.Is(err, os.ErrDeadlineExceeded) {
		a.failf("a read past its deadline returned %v", err)
	}
	a.check(conn.SetReadDeadline(time.Time{}))

	for range a.size(100) {
		a.exchange(conn, 1)
	}
	a.exchange(conn, a.size(20_000))
	a.check(conn.(gmpnet.Conn).CloseWrite())
	if _, err := readNumber(conn); err != io.EOF {
		a.failf("a read at the end returned %v", err)
	}
}

// exchange writes n numbers while it reads them back. They count as one message.
func (a *agent) exchange(conn net.Conn, n int) {
	first := a.numbers(messages, 1)
	var wg gmp.WaitGroup
	defer wg.Wait()
	a.start(&wg, func(a *agent) { a.check(writeNumbers(conn, first, n)) })
	r := bufio.NewReader(io.LimitReader(conn, 8*int64(n))) // or it would swallow what came twice
	for i := range uint64(n) {
		if got, err := readNumber(r); err != nil || got != first+i {
			a.failf("read %#x and error %v, want %#x", got, err, first+i)
			conn.Close() // or the writer might wait for good
			return
		}
	}
	a.ledger[messages].out.add(first)
}

func writeNumbers(w io.Writer, first uint64, n int) error {
	data := make([]byte, 0, 8*n)
	for i := range uint64(n) {
		data = binary.BigEndian.AppendUint64(data, first+i)
	}
	_, err := w.Write(data)
	return err
}

func readNumber(r io.Reader) (uint64, error) {
	var data [8]byte
	_, err := io.ReadFull(r, data[:])
	return binary.BigEndian.Uint64(data[:]), err
}

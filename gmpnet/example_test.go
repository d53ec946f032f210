package gmpnet_test

import (
	"fmt"
	"io"
	"log"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmpnet"
)

// An echo server with a task for each connection, and a client that half-closes.
func Example() {
	l, err := gmpnet.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	defer l.Close()
	gmp.Go(func() {
		for {
			c, err := l.Accept()
			if err != nil {
				return
			}
			gmp.Go(func() {
				defer c.Close()
				io.Copy(c, c)
			})
		}
	})

	c, err := gmpnet.Dial("tcp", l.Addr().String())
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()
	io.WriteString(c, "hello")
	c.(gmpnet.Conn).CloseWrite()
	reply, _ := io.ReadAll(c)
	fmt.Println(string(reply))
	// Output: hello
}

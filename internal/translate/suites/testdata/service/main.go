// Command service is an ordinary net/http server, beside the library work that its argument
// names, if any. It prints its address, and ends with its input.
package main

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"

	"github.com/gmp/gmp/internal/bench/latency"
	"github.com/gmp/gmp/internal/translate/suites/testdata/service/background"
)

func main() {
	rate := func() float64 { return 0 }
	if work := os.Args[1]; work != "none" {
		job, err := latency.LibraryJob(work)
		if err != nil {
			log.Fatal(err)
		}
		rate = background.Start(job)
	}
	http.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, "hello") })
	http.HandleFunc("/rate", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, rate()) })
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(l.Addr())
	go http.Serve(l, nil)
	io.Copy(io.Discard, os.Stdin)
}

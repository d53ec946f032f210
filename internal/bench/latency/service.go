package latency

import (
	"encoding/json"
	"hash/crc32"
	"net"
	"net/http"
	"sync/atomic"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmphttp"
)

// pageSize is the orders in a response, which makes it some 100 µs of work.
const pageSize = 100

// A service answers each request on loopback by encoding a page of orders as JSON.
// One serves every row, so that the client's connections stay open.
type service struct {
	server   http.Server
	port     int
	checksum uint32                    // of a response's body
	group    atomic.Pointer[gmp.Group] // where the handler runs; if nil, on the connection's goroutine
}

func startService() (*service, error) {
	page := func() ([]byte, error) { return json.Marshal(firstOrders(pageSize)) }
	body, err := page()
	if err != nil {
		return nil, err
	}
	listener, err := net.ListenTCP("tcp", loopback(0))
	if err != nil {
		return nil, err
	}
	s := &service{port: listener.Addr().(*net.TCPAddr).Port, checksum: crc32.ChecksumIEEE(body)}
	inGroup := gmphttp.Middleware(func(*http.Request) *gmp.Group { return s.group.Load() })
	s.server.Handler = inGroup(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		body, err := page()
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.Write(body)
	}))
	go s.server.Serve(listener)
	return s, nil
}

func (s *service) schedule(requests int) schedule {
	return schedule{Port: s.port, Requests: requests, Checksum: s.checksum}
}

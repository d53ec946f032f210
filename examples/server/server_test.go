package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gmp/gmp"
)

// startServer serves on loopback. stop is the interrupt, and returns serve's error.
func startServer(t *testing.T) (url, dir string, stop func() error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	dir = t.TempDir()
	ctx, interrupt := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- serve(ctx, listener, dir, time.Hour) }()
	stop = sync.OnceValue(func() error { interrupt(); return <-ended })
	t.Cleanup(func() { stop() })
	return "http://" + listener.Addr().String(), dir, stop
}

func call(t *testing.T, method, url string) (status int, body string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(data)
}

func startExport(t *testing.T, url string, rows int) (location string) {
	t.Helper()
	status, body := call(t, "POST", fmt.Sprint(url, "/exports?rows=", rows))
	if status != http.StatusAccepted {
		t.Fatalf("got %d: %s", status, body)
	}
	return strings.TrimSpace(body)
}

func checkExport(t *testing.T, data []byte, rows int) {
	t.Helper()
	plain, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	decoder := json.NewDecoder(plain)
	var got order
	for id := range rows {
		if err := decoder.Decode(&got); err != nil || got != loadOrder(id) {
			t.Fatalf("row %d is %+v, %v", id, got, err)
		}
	}
	if err := decoder.Decode(&got); err != io.EOF {
		t.Errorf("after the last row: %v", err)
	}
}

func TestRoutes(t *testing.T) {
	url, _, _ := startServer(t)
	for _, c := range []struct {
		method, path string
		status       int
		body         string
	}{
		{"GET", "/orders/1", 200, `"customer":"customer-0001"`},
		{"GET", "/orders/-1", 404, ""},
		{"GET", "/revenue?rows=2", 200, `{"cents":8119}`},
		{"GET", "/revenue?rows=many", 400, "rows must be"},
		{"POST", "/exports?rows=10000001", 400, "rows must be"},
		{"GET", "/exports/missing.jsonl.gz", 404, ""},
		{"GET", "/stats", 200, `"reports":{"active":0`},
	} {
		if status, body := call(t, c.method, url+c.path); status != c.status || !strings.Contains(body, c.body) {
			t.Errorf("%s %s: got %d %q", c.method, c.path, status, body)
		}
	}
}

func TestExportCanBeDownloaded(t *testing.T) {
	url, _, _ := startServer(t)
	location := startExport(t, url, 1000)
	status, body := call(t, "GET", url+location)
	for ; status == http.StatusAccepted; status, body = call(t, "GET", url+location) {
		time.Sleep(time.Millisecond)
	}
	checkExport(t, []byte(body), 1000)
}

func TestStopFinishesAcceptedExports(t *testing.T) {
	url, dir, stop := startServer(t)
	locations := []string{startExport(t, url, 2000), startExport(t, url, 2000), startExport(t, url, 2000)}
	if err := stop(); err != nil {
		t.Fatal(err)
	}
	for _, location := range locations {
		data, err := os.ReadFile(filepath.Join(dir, path.Base(location)))
		if err != nil {
			t.Fatal(err)
		}
		checkExport(t, data, 2000)
	}
}

// heldService returns a service with room for one export, which cannot start until
// the service gives up on it.
func heldService(t *testing.T) (s *service, dir string) {
	dir = t.TempDir()
	s, err := newService(dir)
	if err != nil {
		t.Fatal(err)
	}
	err = errors.Join(
		s.exports.SetConfig(gmp.GroupConfig{MaxActive: 1, MaxQueued: 1}),
		s.exports.Go(func() { <-s.exporting.Done() }))
	if err != nil {
		t.Fatal(err)
	}
	return s, dir
}

func TestRefusedAndAbandonedExportsLeaveNoFiles(t *testing.T) {
	s, dir := heldService(t)
	for _, want := range []int{http.StatusAccepted, http.StatusServiceUnavailable} {
		response := httptest.NewRecorder()
		if s.routes().ServeHTTP(response, httptest.NewRequest("POST", "/exports?rows=10", nil)); response.Code != want {
			t.Errorf("got %d, want %d", response.Code, want)
		}
	}
	graceOver, cancel := context.WithCancel(t.Context())
	cancel()
	if err := s.stop(graceOver); !errors.Is(err, context.Canceled) {
		t.Errorf("stop returned %v", err)
	}
	if files, err := os.ReadDir(dir); len(files) > 0 || err != nil {
		t.Errorf("left %v, %v", files, err)
	}
}

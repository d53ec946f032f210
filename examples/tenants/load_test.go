package main

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestLoadTestReachesBothServers(t *testing.T) {
	tiny, err := newPhoto(32, 24)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	// So short a turn has one request for each tier, on any machine.
	if err := compare(plan{rounds: 1, procs: 2, turn: time.Microsecond, flood: 2}, album{tiny}, &out); err != nil {
		t.Fatal(err)
	}
	if rows := regexp.MustCompile(`(paid|free) +(gmp|goroutines) +1 `).FindAllString(out.String(), -1); len(rows) != 4 {
		t.Errorf("want four rows of one request:\n%s", &out)
	}
}

func TestLoadTestRejectsAWrongAnswer(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		answer(w, []byte("wrong"), nil, time.Second)
	}))
	defer server.Close()
	_, err := send(server.URL, []request{{photo: &photo{thumb: []byte("right")}}})
	if err == nil || !strings.Contains(err.Error(), "wrong thumbnail") {
		t.Errorf("got %v", err)
	}
}

func TestTallySortsOutcomes(t *testing.T) {
	r := request{photo: &photo{cost: 10}}
	var got tally
	got.add(outcome{request: r, latency: deadline, bill: 11})
	got.add(outcome{request: r, latency: deadline + 1, bill: 12})
	got.add(outcome{request: r, refused: true})
	if got.sent != 3 || got.inTime != 1 || got.refused != 1 || len(got.latencies) != 2 || got.cost != 20 || got.billed != 23 {
		t.Errorf("got %+v", got)
	}
}

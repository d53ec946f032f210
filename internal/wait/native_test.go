package wait

import (
	"slices"
	"testing"
	"time"
)

// A select reaches a goSelect that does not block only if a case becomes ready at that moment.
func TestGoSelectPerformsTheOneReadyCase(t *testing.T) {
	closed := make(chan int)
	close(closed)
	signals, times, numbers := make(chan struct{}, 1), make(chan time.Time, 1), make(chan int, 1)
	var ok bool
	signal, clock := NativeRecv(signals, nil, &ok), NativeRecv(times, nil, &ok)
	idle := NativeRecv(make(chan string), nil, nil)
	for _, test := range []struct {
		name    string
		host    Native
		prepare func()
		want    ending
		ok      bool
	}{
		{"a signal", nil, func() { signals <- struct{}{} }, performed(0), true},
		{"a time", nil, func() { times <- time.Time{} }, performed(1), true},
		{"a receive", NativeRecv(numbers, nil, &ok), func() { numbers <- 1 }, performed(2), true},
		{"a closed channel", NativeRecv(closed, nil, &ok), func() {}, performed(2), false},
		{"a send", NativeSend(make(chan int, 4), new(int)), func() {}, performed(2), false},
		{"a send on a closed channel", NativeSend(closed, new(int)), func() {}, ending{verdict: Broken}, false},
	} {
		for _, extra := range [][]Native{nil, {idle, nil, idle}} {
			for _, block := range []bool{false, true} {
				var g goSelect
				g.arrange(slices.Concat([]Native{signal, clock, test.host}, extra))
				ok = false
				test.prepare()
				if got := g.run(block); got != test.want || ok != test.ok || g.fits != (extra == nil) {
					t.Errorf("%s, with %d more, blocking %v: ending %v, ok %v, fits %v", test.name, len(extra), block, got, ok, g.fits)
				}
			}
		}
	}
}

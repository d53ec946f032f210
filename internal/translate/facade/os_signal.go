package facade

import (
	"os"
	"os/signal"
	"sync"
)

// A forwarder passes signals from a private channel to the program's.
type forwarder struct {
	signals chan os.Signal
	ended   chan struct{}
}

var forwarders = struct {
	sync.Mutex
	to map[chan<- os.Signal]*forwarder
}{to: map[chan<- os.Signal]*forwarder{}}

// SignalNotify is signal.Notify.
func SignalNotify(c chan<- os.Signal, signals ...os.Signal) {
	if Worker == nil { // a test is uncontrolled only once it sends a signal, or gets one
		uncontrolled("calls signal.Notify")
	}
	if c == nil {
		signal.Notify(c) // to panic
	}
	forwarders.Lock()
	defer forwarders.Unlock()
	f := forwarders.to[c]
	if f == nil {
		f = &forwarder{signals: make(chan os.Signal, cap(c)+1), ended: make(chan struct{})}
		forwarders.to[c] = f
		go f.forward(c)
	}
	signal.Notify(f.signals, signals...)
}

func (f *forwarder) forward(c chan<- os.Signal) {
	defer close(f.ended)
	for s := range f.signals {
		send := To(c).Case(s)
		send.Poll()
	}
}

// SignalStop is signal.Stop.
func SignalStop(c chan<- os.Signal) {
	forwarders.Lock()
	f := forwarders.to[c]
	delete(forwarders.to, c)
	forwarders.Unlock()
	if f != nil {
		signal.Stop(f.signals)
		close(f.signals)
		<-f.ended // which is soon, since it waits for nothing else
	}
}

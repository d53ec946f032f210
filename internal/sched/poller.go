package sched

import (
	"runtime"
	"sync"
	"time"

	"github.com/gmp/gmp/internal/netpoll"
	"github.com/gmp/gmp/internal/timers"
	"github.com/gmp/gmp/internal/trace"
)

// A runtime has a poller once one of its tasks has waited for a socket. Machines
// poll it when they run dry and at each visit, and the watcher sleeps in it.
type (
	poller      = netpoll.Poller[*Socket]
	pollBatch   = netpoll.Batch[*Socket]
	socketEvent = netpoll.Event[*Socket]
)

// openPoller is called by one of rt's tasks.
func (rt *Runtime) openPoller() (*poller, error) {
	if pl := rt.poller.Load(); pl != nil {
		return pl, nil
	}
	pl, err := netpoll.New[*Socket]()
	if err != nil {
		return nil, err
	}
	if rt.poller.CompareAndSwap(nil, pl) {
		// The watcher may be asleep the old way, or be on its way to sleep the new
		// way with a kick meant for it still in the channel.
		rt.watcher.kickChannel()
		pl.Interrupt()
	} else {
		pl.Close()
	}
	return rt.poller.Load(), nil
}

func (rt *Runtime) hasSockets() bool {
	pl := rt.poller.Load()
	return pl != nil && pl.Watching()
}

// poll queues the tasks whose sockets are ready, unless the watcher will. m is in
// the scheduler.
func (m *machine) poll() {
	if p, rt := m.p, m.rt; rt.hasSockets() && !rt.watcher.polling.Load() {
		if p.batch == nil {
			p.batch = new(pollBatch)
		}
		m.wakeSockets(rt.poller.Load().Wait(0, p.batch))
	}
}

func (m *machine) wakeSockets(events []socketEvent) {
	wakeSockets(events, func(t *Task) {
		m.ready(t, trace.Network)
		m.unannounced, m.polled = true, true
	})
}

func wakeSockets(events []socketEvent, ready func(*Task)) {
	for _, e := range events {
		for _, t := range e.Value.notify(e.Ready) {
			if t != nil {
				ready(t)
			}
		}
	}
	clear(events)
}

func readyFromOutside(t *Task) { (*Task)(nil).Ready(t) }

// guestPoller serves ordinary goroutines, so that their sockets depend on no
// runtime. It is a goroutine that lasts while any socket is registered with it.
var guestPoller struct {
	sync.Mutex // held from openGuestPoller until the socket is registered
	poller     *poller
}

func openGuestPoller() (*poller, error) {
	if guestPoller.poller == nil {
		pl, err := netpoll.New[*Socket]()
		if err != nil {
			return nil, err
		}
		guestPoller.poller = pl
		go serveGuests(pl)
	}
	return guestPoller.poller, nil
}

func serveGuests(pl *poller) {
	batch := new(pollBatch)
	for {
		if !pl.Watching() && closeGuestPoller(pl) {
			return
		}
		wakeSockets(pl.Wait(time.Duration(timers.Never), batch), readyFromOutside)
		runtime.Gosched() // they are queued for this thread, which is about to block
	}
}

func closeGuestPoller(pl *poller) bool {
	guestPoller.Lock()
	defer guestPoller.Unlock()
	if pl.Watching() {
		return false
	}
	guestPoller.poller = nil
	pl.Close()
	return true
}

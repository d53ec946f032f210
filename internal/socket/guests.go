package socket

import (
	"context"
	"runtime"
	"runtime/pprof"
	"sync"
	"time"

	"github.com/gmp/gmp/internal/netpoll"
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/timers"
)

// guestPoller serves ordinary goroutines, so that their sockets depend on no
// runtime. It is a goroutine that lasts while any socket is registered with it.
var guestPoller struct {
	sync.Mutex // held from openGuestPoller until the socket is registered
	poller     *sched.Poller
}

func openGuestPoller() (*sched.Poller, error) {
	if guestPoller.poller == nil {
		pl, err := netpoll.New[sched.Pollable]()
		if err != nil {
			return nil, err
		}
		guestPoller.poller = pl
		go serveGuests(pl)
	}
	return guestPoller.poller, nil
}

func serveGuests(pl *sched.Poller) {
	pprof.SetGoroutineLabels(context.Background())
	batch := new(netpoll.Batch[sched.Pollable])
	for {
		if pl.Watched() == 0 && closeGuestPoller(pl) {
			return
		}
		sched.ReadyFromOutside(pl.Wait(time.Duration(timers.Never), batch))
		runtime.Gosched() // they are queued for this thread, which is about to block
	}
}

func closeGuestPoller(pl *sched.Poller) bool {
	guestPoller.Lock()
	defer guestPoller.Unlock()
	if pl.Watched() > 0 {
		return false
	}
	guestPoller.poller = nil
	pl.Close()
	return true
}

package gmptest_test

import (
	"testing"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmptest"
)

func TestWaitOnANativeChannelIsUncontrolled(t *testing.T) {
	for name, wait := range map[string]func(chan int){
		"Send":   func(c chan int) { gmp.Send(c, 1) },
		"Recv":   func(c chan int) { gmp.Recv(c) },
		"Select": func(c chan int) { gmp.Select(gmp.RecvCase(c, nil, nil), gmp.After(time.Second).RecvCase(nil, nil)) },
	} {
		t.Run(name, func(t *testing.T) {
			explore(t, func(*gmptest.T) {
				together(func() { gmp.Sleep(time.Hour) }, func() { wait(make(chan int)) })
			}, unwatched).want("uncontrolled", `task \d has to wait on a native channel`)
		})
	}
}

func TestNativeCasesThatNeedNoWaitAreExplored(t *testing.T) {
	explore(t, func(t *gmptest.T) {
		native, ours := make(chan int, 1), gmp.NewChan[int](1)
		gmp.Send(native, 1)
		ours.Send(1)
		gmp.Select(gmp.RecvCase(make(chan int), nil, nil), gmp.DefaultCase())
		if gmp.Select(ours.RecvCase(nil, nil), gmp.RecvCase(native, nil, nil)) == 1 {
			t.Error("the native case was chosen")
		}
	}, gmptest.Exhaustive(0)).want("failed", "the native case was chosen", "GMPREPLAY=")
}

func TestNativeWaitOfALeakThatIsBeingUnwoundIsNoIntrusion(t *testing.T) {
	explore(t, func(*gmptest.T) {
		started := gmp.NewChan[int](0)
		gmp.Go(func() {
			defer gmp.Recv(make(chan int))
			started.Send(1)
			gmp.Select()
		})
		started.Recv()
	}, gmptest.AllowLeaks(), gmptest.Schedules(10), unwatched).want("passed")
}

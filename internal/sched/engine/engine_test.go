//go:build (amd64 || arm64) && !purego

package engine

import (
	"runtime"
	"sync"
	"testing"
	"time"
)

func needFast(t testing.TB) {
	if fast, err := Choose(); err != nil || !fast {
		t.Skip("the portable engine was chosen")
	}
}

// If this fails on a new Go release, gmp still works there, but slowly.
func TestCalibrationSucceedsUnderCollection(t *testing.T) {
	if err := calibrate(); err != nil {
		t.Fatal(err)
	}
	want := found
	var collector sync.WaitGroup
	done := make(chan struct{})
	collector.Go(func() {
		for {
			select {
			case <-done:
				return
			default:
				runtime.GC()
			}
		}
	})
	defer collector.Wait()
	defer close(done)
	for range 20 {
		if err := calibrate(); err != nil || found != want {
			t.Fatalf("found %+v, %v; want %+v", found, err, want)
		}
	}
}

func TestStatusTellsWaitingFromRunning(t *testing.T) {
	needFast(t)
	var unstarted, self, other Stack
	self.self.bind()
	if unstarted.Status() != Running || self.Status() != Running {
		t.Errorf("unstarted is %v and the caller is %v; want both Running", unstarted.Status(), self.Status())
	}
	release := make(chan struct{})
	defer close(release)
	go func() { other.self.bind(); <-release }()
	for deadline := time.Now().Add(time.Minute); other.Status() != Waiting; runtime.Gosched() {
		if time.Now().After(deadline) {
			t.Fatalf("a goroutine that receives is %v", other.Status())
		}
	}
}

func TestPinnedFollowsLockOSThread(t *testing.T) {
	needFast(t)
	var s Stack
	s.self.bind()
	runtime.LockOSThread()
	locked := s.Pinned()
	runtime.UnlockOSThread()
	if !locked || s.Pinned() {
		t.Errorf("Pinned is %v while locked and %v after", locked, s.Pinned())
	}
}

func TestRegistryIsPerGoroutine(t *testing.T) {
	Choose()
	r := new(Registry[int])
	var all sync.WaitGroup
	for i := range 1000 {
		all.Go(func() {
			if r.Get() != nil {
				t.Error("a new goroutine has a value")
			}
			r.Set(&i)
			defer r.Set(nil)
			if runtime.Gosched(); r.Get() != &i {
				t.Error("a goroutine lost its value")
			}
		})
	}
	all.Wait()
}

// One operation is two switches, and the floor under a channel round trip.
func BenchmarkSwitch(b *testing.B) {
	needFast(b)
	var x, y relay
	x.to, y.to = &y, &x
	y.Start(Coroutine, &y)
	for b.Loop() {
		x.pass()
	}
}

func TestPanickingIsOnlyForAPanicThatIsNotRecovered(t *testing.T) {
	if fast, _ := Choose(); !fast {
		t.Skip("the portable engine cannot tell")
	}
	var s Stack
	expect := func(when string, want bool) {
		if s.Panicking() != want {
			t.Errorf("%s, Panicking is %v", when, !want)
		}
	}
	var ended sync.WaitGroup
	ended.Go(func() {
		s.self.bind()
		expect("at first", false)
		func() {
			defer func() {
				expect("in a panic", true)
				recover()
				expect("once it is recovered", false)
			}()
			panic("test")
		}()
		defer expect("in a Goexit", false)
		runtime.Goexit()
	})
	ended.Wait()
}

func TestLookTellsComputingFromWaitingAndCountsStops(t *testing.T) {
	needFast(t)
	var r goroutine
	bound, wake, ended := make(chan bool), make(chan bool), make(chan Look)
	go func() {
		r.bind()
		bound <- true
		<-wake
		ended <- r.look()
	}()
	for <-bound; r.status() != Waiting; {
		runtime.Gosched()
	}
	waiting := r.look()
	close(wake)
	if after := <-ended; waiting.Activity != Resting || after.Activity != Computing {
		t.Errorf("got %v while it waited, and then %v", waiting, after)
	}
	r.bind()
	before := r.look()
	if runtime.Gosched(); r.look().Stops == before.Stops {
		t.Error("a stop was not counted")
	}
}

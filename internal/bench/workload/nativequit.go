package workload

import "github.com/gmp/gmp"

// The native case is never ready until the end, and yet makes any wait a hand-off. A reply
// has a buffer, so the server is back before the next request.
var nativeQuit = Workload{
	Name:         "nativequit",
	Size:         20_000,
	Describe:     describe("%d requests to a server that also selects on a native quit channel"),
	Demand:       fixedTasks(2),
	Operations:   each("request", 1),
	Want:         sumBelow,
	OnGoroutines: nativeQuitOnGoroutines,
	OnGMP:        asTask(nativeQuitOnGMP),
}

func nativeQuitOnGoroutines(n int) (sum uint64) {
	requests, replies, quit := make(chan uint64), make(chan uint64, 1), make(chan struct{})
	defer close(quit)
	go func() {
		for {
			select {
			case v := <-requests:
				replies <- v
			case <-quit:
				return
			}
		}
	}()
	for v := range uint64(n) {
		requests <- v
		sum += <-replies
	}
	return sum
}

func nativeQuitOnGMP(n int) (sum uint64) {
	requests, replies, quit := gmp.NewChan[uint64](0), gmp.NewChan[uint64](1), make(chan struct{})
	defer close(quit)
	gmp.Go(func() {
		var v uint64
		request, stop := requests.RecvCase(&v, nil), gmp.RecvCase(quit, nil, nil)
		for gmp.Select(request, stop) == 0 {
			replies.Send(v)
		}
	})
	for v := range uint64(n) {
		requests.Send(v)
		reply, _ := replies.Recv()
		sum += reply
	}
	return sum
}

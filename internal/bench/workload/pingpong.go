package workload

import "github.com/gmp/gmp"

var pingpong = Workload{
	Name:         "pingpong",
	Size:         200_000,
	Describe:     describe("%d round trips between two tasks, unbuffered"),
	Demand:       fixedTasks(2),
	Operations:   each("round trip", 1),
	Want:         pingpongAnswer,
	OnGoroutines: pingpongOnGoroutines,
	OnGMP:        asTask(pingpongOnGMP),
}

// The ball gains one at each end of each trip.
func pingpongAnswer(n int) uint64 { return 2 * uint64(n) }

func pingpongOnGoroutines(n int) (ball uint64) {
	ping, pong := make(chan uint64), make(chan uint64)
	go func() {
		for range n {
			ball := <-ping
			pong <- ball + 1
		}
	}()
	for range n {
		ping <- ball + 1
		ball = <-pong
	}
	return ball
}

func pingpongOnGMP(n int) (ball uint64) {
	ping, pong := gmp.NewChan[uint64](0), gmp.NewChan[uint64](0)
	gmp.Go(func() {
		for range n {
			ball, _ := ping.Recv()
			pong.Send(ball + 1)
		}
	})
	for range n {
		ping.Send(ball + 1)
		ball, _ = pong.Recv()
	}
	return ball
}

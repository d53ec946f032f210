package workload

import (
	"context"
	"fmt"
	"iter"

	"github.com/gmp/gmp/parallel"
)

// A StreamPeer is a library that maps a sequence in order. The fields that it shares with [Peer] are as there.
type StreamPeer struct {
	Name, Setting string
	Target        float64
	// Map calls deliver with the result of f for each item of source, in order.
	Map func(source iter.Seq[uint64], f func(uint64) uint64, deliver func(uint64))
}

var plainStream = StreamPeer{Name: "plain loop", Map: func(source iter.Seq[uint64], f func(uint64) uint64, deliver func(uint64)) {
	for item := range source {
		deliver(f(item))
	}
}}

// OrderedStream is a contest against the given peers and a plain loop.
func OrderedStream(peers ...StreamPeer) Contest {
	return Contest{Name: "stream", Size: 200_000, Open: func(n int) Field {
		source := func(yield func(uint64) bool) {
			for i := uint64(0); i < uint64(n) && yield(i); i++ {
			}
		}
		var want uint64
		for item := range source {
			want = fold(want, predict(item, stepsPerMicrosecond))
		}
		ours := func() (uint64, error) { return streamInParallel(source) }
		field := Field{
			Description: fmt.Sprintf("%d items of 1µs, with their results in order", n),
			Check:       equals(want),
			Ours:        []Entry{{Name: "Stream", Run: ours}, {Name: "Stream in a goroutine", InGoroutine: true, Run: ours}},
		}
		for _, p := range append([]StreamPeer{plainStream}, peers...) {
			field.Peers = append(field.Peers, Peer{Name: p.Name, Setting: p.Setting, Target: p.Target, Run: func() (checksum uint64) {
				p.Map(source, streamItem, func(result uint64) { checksum = fold(checksum, result) })
				return checksum
			}})
		}
		return field
	}}
}

func streamItem(item uint64) uint64 { return compute(item, stepsPerMicrosecond) }

func streamInParallel(source iter.Seq[uint64]) (checksum uint64, err error) {
	f := func(_ context.Context, item uint64) (uint64, error) { return streamItem(item), nil }
	for result, err := range parallel.Stream(context.Background(), parallel.StreamConfig{}, source, f) {
		if err != nil {
			return 0, err
		}
		checksum = fold(checksum, result)
	}
	return checksum, nil
}

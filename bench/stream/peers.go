package main

import (
	"fmt"
	"iter"

	"github.com/destel/rill"
	"github.com/sourcegraph/conc/stream"

	"github.com/gmp/gmp/internal/bench/workload"
)

const target = 2

// peers has each library at every setting that a user might choose, so that none loses through a poor choice of ours.
func peers(procs int) (all []workload.StreamPeer) {
	for _, workers := range []int{procs, 4 * procs, 16 * procs, 128 * procs} {
		all = append(all, withConc(workers), withRill(workers, 0), withRill(workers, 1024))
	}
	for _, workers := range []int{procs, 4 * procs} {
		all = append(all, withRillBatches(workers, 64), withRillBatches(workers, 512))
	}
	return all
}

func withConc(workers int) workload.StreamPeer {
	return workload.StreamPeer{
		Name: "conc", Setting: fmt.Sprint(workers, " workers"), Target: target,
		Map: func(source iter.Seq[uint64], f func(uint64) uint64, deliver func(uint64)) {
			s := stream.New().WithMaxGoroutines(workers)
			for item := range source {
				s.Go(func() stream.Callback {
					result := f(item)
					return func() { deliver(result) }
				})
			}
			s.Wait()
		},
	}
}

func withRill(workers, buffer int) workload.StreamPeer {
	return workload.StreamPeer{
		Name: "rill", Setting: fmt.Sprintf("%d workers, buffer %d", workers, buffer), Target: target,
		Map: func(source iter.Seq[uint64], f func(uint64) uint64, deliver func(uint64)) {
			for result := range rill.OrderedMap(feed(source, buffer), workers, func(item uint64) (uint64, error) { return f(item), nil }) {
				deliver(result.Value)
			}
		},
	}
}

// feed is rill.FromSeq with a buffer. That is quicker than rill.Buffer, which is one more stage.
func feed[T any](source iter.Seq[T], buffer int) <-chan rill.Try[T] {
	items := make(chan rill.Try[T], buffer)
	go func() {
		defer close(items)
		for item := range source {
			items <- rill.Try[T]{Value: item}
		}
	}()
	return items
}

// withRillBatches has no target, since it does another job: a result waits until its batch has filled.
func withRillBatches(workers, size int) workload.StreamPeer {
	const noTimeout = -1
	return workload.StreamPeer{
		Name: "rill with Batch", Setting: fmt.Sprintf("%d workers, batches of %d", workers, size),
		Map: func(source iter.Seq[uint64], f func(uint64) uint64, deliver func(uint64)) {
			mapInPlace := func(batch []uint64) ([]uint64, error) {
				for i, item := range batch {
					batch[i] = f(item)
				}
				return batch, nil
			}
			for batch := range rill.OrderedMap(rill.Batch(feed(source, size), size, noTimeout), workers, mapInPlace) {
				for _, result := range batch.Value {
					deliver(result)
				}
			}
		},
	}
}

//go:build !modelcheck

package sched

import (
	"slices"
	"testing"
)

func TestTicketKeepsItsNumberWhenItMoves(t *testing.T) {
	const id = 1<<(64-originBits) - 1
	moved := Ticket(id << originBits).from(MaxProcs).from(3)
	expect(t, "the number", moved.ID(), id)
	expect(t, "the origin", moved.origin(), 3)
}

func TestTicketsAreUniqueAndSeldomTouchTheRuntime(t *testing.T) {
	const blocksEach, ticketsEach = 4, (1 + 2 + 4 + 8) * firstTicketBlock
	f := newFixture(t, 1)
	var sources [2]ticketSource
	seen := map[uint64]bool{0: true} // which means no entry
	blocks := 0
	for i := range len(sources) * ticketsEach {
		before := f.ticketBlocks.Load()
		id := sources[i%len(sources)].take(&f.ticketBlocks, 0).ID()
		if seen[id] {
			t.Fatalf("number %d is taken", id)
		}
		seen[id] = true
		if f.ticketBlocks.Load() != before {
			blocks++
		}
	}
	expect(t, "blocks taken", blocks, len(sources)*blocksEach)
}

func TestStampMeasuresAWaitEvenAcrossItsWrap(t *testing.T) {
	for _, queuedAt := range []int64{1, 1<<56 - 1, 1 << 60} {
		f := newFixture(t, 1)
		f.clock.Store(queuedAt)
		s := new(sampler).stamp(f.Runtime, true)
		expect(t, "the wait", s.until(queuedAt+millisecond), millisecond)
		expect(t, "the wait by a clock that is behind", s.until(queuedAt-1), -1)
	}
}

func TestStampsWeighAsMuchAsTheEnqueuesThatTheyStandFor(t *testing.T) {
	f := newFixture(t, 1)
	var s sampler
	var weights []uint64
	for range 2*sampleEvery + 5 {
		if stamp := s.stamp(f.Runtime, false); stamp != 0 {
			weights = append(weights, stamp.weight())
		}
	}
	weights = append(weights, s.stamp(f.Runtime, true).weight())
	if want := []uint64{sampleEvery, sampleEvery, 6}; !slices.Equal(weights, want) {
		t.Errorf("the weights are %v, want %v", weights, want)
	}
}

func TestSkipLeavesTheSampledEnqueueToBeStamped(t *testing.T) {
	var s sampler
	for range sampleEvery - 1 {
		expect(t, "skipped", s.skip(), true)
	}
	expect(t, "the last is skipped", s.skip(), false)
	expect(t, "its weight", s.stamp(newFixture(t, 1).Runtime, false).weight(), sampleEvery)
}

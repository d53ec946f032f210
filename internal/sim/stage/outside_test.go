package stage

import (
	"testing"

	"github.com/gmp/gmp/internal/sched/engine"
)

// A task's own goroutine outlives its last step, by as long as Go leaves it waiting.
func TestEndedTasksAreNotTakenForOrdinaryGoroutines(t *testing.T) {
	if _, err := engine.Choose(); err != nil {
		t.Fatal(err)
	}
	s := New(true)
	defer s.Close()
	for round := range 2000 {
		s.Step(s.Add(func() {}))
		if s.LiveGoroutines() {
			t.Fatalf("in round %d, a task that has ended was counted", round)
		}
		s.Clear()
	}
	release := make(chan struct{})
	defer close(release)
	s.Add(func() { go func() { <-release }() })
	if s.Step(s.Arrivals()[0]); !s.LiveGoroutines() {
		t.Error("a goroutine that a task started was not counted")
	}
}

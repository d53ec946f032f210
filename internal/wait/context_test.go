package wait

import (
	"context"
	"testing"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/timers"
)

// waitBeside parks task once, with ctx as the case that loses, and returns the
// watches that it has afterwards.
func waitBeside(task *sched.Task, ctx context.Context) []*watch {
	Until(ctx, task, sched.OpRecv, &script{deadline: timers.Never, wakes: true, collected: Done})
	return Begin(task).watches.active
}

func TestWatchIsKeptFromTheSecondWaitOn(t *testing.T) {
	task := guest(t)
	if n := len(waitBeside(task, t.Context())); n != 0 {
		t.Errorf("%d watches after one wait, want none", n)
	}
	second := waitBeside(task, t.Context())[0]
	if third := waitBeside(task, t.Context()); len(third) != 1 || third[0] != second {
		t.Errorf("the watches are %v, want only %p", third, second)
	}
}

func TestKeptWatchesAreBounded(t *testing.T) {
	task := guest(t)
	for range 3 * keptWatches {
		ctx, cancel := context.WithCancel(t.Context())
		t.Cleanup(cancel)
		waitBeside(task, ctx)
		if n := len(waitBeside(task, ctx)); n > keptWatches {
			t.Fatalf("%d watches are kept, want at most %d", n, keptWatches)
		}
	}
}

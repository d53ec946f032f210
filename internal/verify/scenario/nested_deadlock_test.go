package scenario

import (
	"context"
	"testing"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/verify/rig"
)

// The full queue waits for the place that the submitter holds, so no room could come.
func TestJobDoesNotWaitForRoomBehindItsOwnPlace(t *testing.T) {
	parent := soleGroup(t, gmp.GroupConfig{MaxActive: 1})
	home, err := parent.NewGroup(gmp.GroupConfig{})
	rig.Check(t, err)
	full, err := parent.NewGroup(gmp.GroupConfig{MaxQueued: 1})
	rig.Check(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), rig.TimeLeft(t)/2)
	defer cancel()
	var ran int
	count := func() error { ran++; return nil }
	rig.Check(t, home.Run(t.Context(), func() error {
		wantErr(t, full.Go(func() { count() }), nil)
		wantErr(t, full.TryRun(ctx, count), gmp.ErrFull)
		wantErr(t, full.Run(ctx, count), nil)
		return full.Submit(ctx, func() { count() })
	}))
	rig.Check(t, parent.Wait(ctx))
	if ran != 3 {
		t.Errorf("%d jobs ran, want 3", ran)
	}
}

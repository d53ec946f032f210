package gmptest_test

import (
	"testing"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmptest"
)

// With an unbuffered channel, this is reported as leaking its sender.
func TestLookupTimesOut(t *testing.T) {
	gmptest.Explore(t, func(t *gmptest.T) {
		answer := gmp.NewChan[int](1)
		gmp.Go(func() {
			gmp.Sleep(time.Duration(t.Rand().IntN(120)) * time.Second)
			answer.Send(42)
		})
		ctx, cancel := t.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if n, _, err := answer.RecvContext(ctx); err == nil && n != 42 {
			t.Errorf("got %d", n)
		}
	})
}

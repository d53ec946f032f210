package gmptest_test

import (
	"testing"

	"github.com/gmp/gmp/gmptest"
)

func TestExploreInsideExploreIsRefused(t *testing.T) {
	explore(t, func(t *gmptest.T) {
		gmptest.Explore(t, func(*gmptest.T) {})
	}).want("uncontrolled", "task 1 called Explore inside Explore")
}

func TestFailingTheOuterTestStopsTheSearch(t *testing.T) {
	runs := 0
	record(t, func(outer *recorder) {
		gmptest.Explore(outer, func(*gmptest.T) {
			if runs++; runs >= 3 {
				outer.Fatal("wrong t")
			}
		})
	}).want("stopped", "outer test failed during schedule 3")
	if runs != 3 {
		t.Errorf("%d schedules ran", runs)
	}
}

func TestSkippingTheOuterTestStopsTheSearch(t *testing.T) {
	r := record(t, func(outer *recorder) {
		gmptest.Explore(outer, func(*gmptest.T) { outer.Skip("why") })
		outer.Log("went on")
	})
	if r.text != "why\n" || !r.Skipped() {
		t.Errorf("skipped is %v, after:\n%s", r.Skipped(), r.text)
	}
}

func TestFailureOnAnEarlierTIsNotLost(t *testing.T) {
	var first *gmptest.T
	explore(t, func(t *gmptest.T) {
		if first == nil {
			first = t
		} else {
			first.Error("lost")
		}
	}).want("uncontrolled", `the T of another schedule, at misuse_test.go:\d+`)
}

func TestTUsedAfterExploreFailsTheTest(t *testing.T) {
	for want, use := range map[string]func(*gmptest.T){
		"had ended\n.*: too late": func(t *gmptest.T) { t.Fatal("too late") },
		"T.Now was called from":   func(t *gmptest.T) { t.Now() },
	} {
		record(t, func(outer *recorder) {
			var kept *gmptest.T
			gmptest.Explore(outer, func(t *gmptest.T) { kept = t }, gmptest.Schedules(1))
			use(kept)
		}).want("misuse_test.go", want)
	}
}

package gmptest_test

import (
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmptest"
	"github.com/gmp/gmp/internal/sched/race"
)

// A recorder is a test whose failure is a result.
type recorder struct {
	testing.TB
	text            string
	failed, skipped atomic.Bool
}

func (r *recorder) Log(args ...any) { r.text += fmt.Sprintln(args...) }
func (r *recorder) Errorf(format string, args ...any) {
	r.Log(fmt.Sprintf(format, args...))
	r.failed.Store(true)
}
func (r *recorder) Fatal(args ...any)                 { r.Log(args...); r.FailNow() }
func (r *recorder) Fatalf(format string, args ...any) { r.Fatal(fmt.Sprintf(format, args...)) }
func (r *recorder) FailNow()                          { r.failed.Store(true); runtime.Goexit() }
func (r *recorder) Failed() bool                      { return r.failed.Load() }
func (r *recorder) Skip(args ...any)                  { r.Log(args...); r.SkipNow() }
func (r *recorder) SkipNow()                          { r.skipped.Store(true); runtime.Goexit() }
func (r *recorder) Skipped() bool                     { return r.skipped.Load() }

func explore(t *testing.T, f func(*gmptest.T), opts ...gmptest.Option) *recorder {
	return record(t, func(r *recorder) { gmptest.Explore(r, f, opts...) })
}

func record(t *testing.T, test func(*recorder)) *recorder {
	r := &recorder{TB: t}
	done := make(chan struct{})
	go func() {
		defer close(done)
		test(r)
	}()
	<-done
	return r
}

func (r *recorder) want(verdict string, parts ...string) *recorder {
	r.Helper()
	if r.Failed() != (verdict != "passed" && verdict != "skipped") || !strings.Contains(r.text, "gmptest: "+verdict) {
		r.TB.Fatalf("want %s, got:\n%s", verdict, r.text)
	}
	for _, part := range parts {
		if !regexp.MustCompile(part).MatchString(r.text) {
			r.TB.Fatalf("want %#q in:\n%s", part, r.text)
		}
	}
	return r
}

func (r *recorder) find(pattern string) string {
	r.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(r.text)
	if match == nil {
		r.TB.Fatalf("want %#q in:\n%s", pattern, r.text)
	}
	return match[1]
}

func (r *recorder) number(pattern string) int {
	r.Helper()
	n, _ := strconv.Atoi(r.find(pattern))
	return n
}

// unwatched is for a function that waits for the disk or the collector, however long they take.
var unwatched = gmptest.Watchdog(time.Hour)

// scaled shrinks a count where each step is slow.
func scaled(n int) int {
	if race.Enabled || gmp.Engine() != "fast" {
		return n / 20
	}
	return n
}

// together runs each function as a task, and waits for them.
func together(fs ...func()) {
	var wg gmp.WaitGroup
	for _, f := range fs {
		wg.Go(f)
	}
	wg.Wait()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[V comparable](t testing.TB, what string, got, want V) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func wantError(t testing.TB, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("got the error %v, want %v", got, want)
	}
}

func nothing() error { return nil }

func newRuntime(t testing.TB, config gmp.Config) *gmp.Runtime {
	t.Helper()
	rt, err := gmp.New(config)
	check(t, err)
	return rt
}

func newGroup(t testing.TB, config gmp.GroupConfig) *gmp.Group {
	t.Helper()
	return subgroup(t, gmp.Default().Root(), config)
}

func subgroup(t testing.TB, parent *gmp.Group, config gmp.GroupConfig) *gmp.Group {
	t.Helper()
	g, err := parent.NewGroup(config)
	check(t, err)
	return g
}

package gmptest_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmptest"
	"github.com/gmp/gmp/internal/observe/trace"
)

// busy uses every kind of choice, and notes what happens.
func busy(t *gmptest.T, note func(...any)) {
	ctx, cancel := t.WithTimeout(t.Context(), 100*time.Microsecond)
	defer cancel()
	a, b := gmp.NewChan[int](1), gmp.NewChan[int](1)
	var mu gmp.Mutex
	worker := func(id int) func() {
		return func() {
			for range 3 {
				mu.Lock()
				note(id, t.Rand().IntN(100), t.Now())
				mu.Unlock()
				note(id, gmp.Select(a.SendCase(&id), b.SendCase(&id), a.RecvCase(nil, nil), gmp.DoneCase(ctx)))
			}
		}
	}
	together(worker(1), worker(2), worker(3))
}

func fingerprint(t testing.TB, seed uint64) string {
	hash := sha256.New()
	gmptest.Explore(quiet{t}, func(t *gmptest.T) {
		busy(t, func(args ...any) { fmt.Fprintln(hash, args...) })
	}, gmptest.Seed(seed), gmptest.Schedules(5))
	return fmt.Sprintf("%x", hash.Sum(nil))
}

type quiet struct{ testing.TB }

func (quiet) Log(...any) {}

func TestSameSeedGivesTheSameSteps(t *testing.T) {
	rt, _ := gmp.New(gmp.Config{Procs: 1})
	defer rt.Shutdown(context.Background())
	rt.Go(func() { // an ordinary runtime, beside it
		for rt.Context().Err() == nil {
			gmp.Sleep(100 * time.Microsecond)
		}
	})
	want := fingerprint(t, 7)
	for run := range scaled(1000) {
		if got := fingerprint(t, 7); got != want {
			t.Fatalf("run %d differs", run)
		}
	}
	if fingerprint(t, 8) == want {
		t.Error("another seed gives the same steps")
	}
}

func TestSameSeedGivesTheSameStepsInOtherProcesses(t *testing.T) {
	got := fingerprint(t, 7)
	if want := os.Getenv("FINGERPRINT"); want != "" {
		if got != want {
			t.Fatal("the steps differ")
		}
		return
	}
	for _, env := range []string{"GOMAXPROCS=1", "GOMAXPROCS=8", "GMPENGINE=portable", "GOGC=1"} {
		cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), env, "FINGERPRINT="+got)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", env, err, out)
		}
	}
}

func hasReplayCommand(text string) bool { return strings.Contains(text, "GMPREPLAY=") }

func replay(t *testing.T, failure *recorder, f func(*gmptest.T)) *recorder {
	t.Setenv("GMPREPLAY", failure.find(`GMPREPLAY=(\S+)`))
	return explore(t, f)
}

func TestReplayRepeatsTheStory(t *testing.T) {
	for _, c := range classics {
		if c.verdict != "failed" && c.name != "lock order" {
			continue
		}
		for name, opt := range map[string]gmptest.Option{"sampled": gmptest.Seed(3), "exhaustive": gmptest.Exhaustive(1)} {
			if strings.Contains(c.name, "timer") && name == "exhaustive" {
				continue // it needs slow steps, and an exhaustive search has one pace
			}
			t.Run(c.name+" "+name, func(t *testing.T) {
				first := explore(t, buggy(c.body), opt).want(c.verdict)
				again := replay(t, first, buggy(c.body)).want(c.verdict, "in a replay")
				_, want, _ := strings.Cut(first.text, "\n")
				if _, got, _ := strings.Cut(again.text, "\n"); got != want {
					t.Errorf("the replay says:\n%s\nbut the failure said:\n%s", got, want)
				}
			})
		}
	}
}

func TestReplayAgainstChangedCodeHasDiverged(t *testing.T) {
	replay(t, explore(t, buggy(overdraft)), corrected(overdraft)).want("diverged")
}

func TestReplayOfTheSameStepsMayPass(t *testing.T) {
	failure := explore(t, func(t *gmptest.T) { gmp.Yield(); t.Fail() })
	replay(t, failure, func(t *gmptest.T) { gmp.Yield() }).want("passed", "in a replay")
}

func TestTokenIsForOneCallOfExplore(t *testing.T) {
	failure := explore(t, buggy(overdraft))
	t.Run("other", func(t *testing.T) {
		replay(t, failure, corrected(overdraft)).want("passed", "not for this call", "1000 schedules")
	})
}

func TestPrintedCommandReplaysTheFailure(t *testing.T) {
	t.Run("it's $odd (really)", func(t *testing.T) {
		if os.Getenv("GMPREPLAY") != "" {
			gmptest.Explore(t, buggy(overdraft))
			return
		}
		if _, err := exec.LookPath("sh"); err != nil {
			t.Skip("needs sh")
		}
		// A stand-in for go, which would only build this binary again.
		command := explore(t, buggy(overdraft)).find(`(GMPREPLAY=.*) \S+/gmptest\n`)
		out, err := exec.Command("sh", "-c", `go() { export GMPREPLAY; "$0" -test.run "$3"; }; `+command, os.Args[0]).CombinedOutput()
		if err == nil || !strings.Contains(string(out), "failed, in a replay") {
			t.Errorf("%s: %v\n%s", command, err, out)
		}
	})
}

func TestFailureWritesATrace(t *testing.T) {
	name := filepath.Join(t.TempDir(), "a b.trace")
	explore(t, buggy(overdraft), gmptest.Trace(name)).want("failed", "gmp view '.*a b.trace'")
	file, err := os.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	got, err := trace.Read(file)
	if err != nil {
		t.Fatal(err)
	}
	kinds := map[trace.Kind]int{}
	for e := range got.Events {
		kinds[e.Kind]++
	}
	if kinds[trace.Spawn] != 3 || kinds[trace.End] != 3 || kinds[trace.Preempt] != 1 || kinds[trace.Park] != kinds[trace.Ready] {
		t.Errorf("the events by kind are %v", kinds)
	}
}

func TestExhaustiveSearchSeesEveryOutcomeAndSaysIfItFinished(t *testing.T) {
	orders := map[string]bool{}
	body := func(*gmptest.T) {
		order := ""
		say := func(word string) func() {
			return func() { order += word; gmp.Checkpoint(); order += word }
		}
		closed := gmp.NewChan[int](0)
		together(say("a"), say("b"), closed.Close)
		orders[fmt.Sprint(order, gmp.Select(closed.RecvCase(nil, nil), closed.RecvCase(nil, nil)))] = true
	}
	for bound, want := range []int{2, 4, 6} { // aabb bbaa; abba baab; abab baba
		clear(orders)
		explore(t, body, gmptest.Exhaustive(bound)).want("passed", "exhaustive search finished")
		if len(orders) != 2*want {
			t.Errorf("with %d preemptions: %v", bound, orders)
		}
	}
	explore(t, body, gmptest.Exhaustive(2), gmptest.Schedules(10)).want("passed", "10 schedules.*did not finish")
}

func TestExhaustiveSearchGetsPastAWaitingLoop(t *testing.T) {
	explore(t, func(*gmptest.T) {
		ready := false
		wait := func() {
			for !ready {
				gmp.Yield()
			}
		}
		together(wait, wait, func() { ready = true })
	}, gmptest.Exhaustive(1)).want("passed", "search finished")
}

func TestMemoryStaysFlatWhenTasksAreLeftBlocked(t *testing.T) {
	schedules := scaled(100_000)
	goroutines, n, unwound := runtime.NumGoroutine(), 0, 0
	var early, late runtime.MemStats
	gmptest.Explore(t, func(t *gmptest.T) {
		var mu gmp.Mutex
		c := gmp.NewChan[[512]byte](0)
		mu.Lock()
		gmp.Go(func() { defer func() { unwound++ }(); defer c.Recv(); mu.Lock() })
		gmp.Go(func() {
			gmp.Select(gmp.DoneCase(context.WithoutCancel(t.Context())), gmp.After(time.Hour).RecvCase(nil, nil))
		})
		gmp.Sleep(time.Second)
		switch n++; n {
		case schedules / 10:
			runtime.GC()
			runtime.ReadMemStats(&early)
		case schedules:
			runtime.GC()
			runtime.ReadMemStats(&late)
		}
	}, gmptest.Schedules(schedules), gmptest.AllowLeaks(), unwatched)
	if grown := int64(late.HeapAlloc+late.StackInuse) - int64(early.HeapAlloc+early.StackInuse); grown > 2<<20 {
		t.Errorf("memory grew by %d bytes", grown)
	}
	if left := runtime.NumGoroutine() - goroutines; unwound != schedules || left > 5 {
		t.Errorf("%d of %d were unwound, and %d goroutines are left", unwound, schedules, left)
	}
}

// Three tasks and thirty operations.
func BenchmarkSchedule(b *testing.B) {
	gmptest.Explore(quiet{b}, func(t *gmptest.T) {
		var mu gmp.Mutex
		c, sum := gmp.NewChan[int](1), 0
		for range 2 {
			gmp.Go(func() {
				for i := range 4 {
					mu.Lock()
					sum += i
					mu.Unlock()
					if i%2 == 0 {
						c.Send(i)
					}
				}
				c.Send(0)
			})
		}
		for range 6 {
			c.Recv()
		}
		if sum != 12 {
			t.Errorf("the sum is %d", sum)
		}
	}, gmptest.Schedules(b.N))
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "schedules/s")
}

func TestFailureThatANewProcessWouldNotRepeatHasNoCommand(t *testing.T) {
	var mu gmp.Mutex
	var once gmp.Once
	runs := 0
	for name, c := range map[string]struct {
		body func(*gmptest.T)
		want string
	}{
		"a lock with unwound waiters": {func(*gmptest.T) {
			use := func() { mu.Lock(); defer mu.Unlock(); gmp.Checkpoint() }
			gmp.Go(use)
			gmp.Go(use)
			use()
		}, "outlives a schedule"},
		"lazy initialization": {func(t *gmptest.T) {
			once.Do(gmp.Yield)
			overdraft(t, false)
		}, `(?s)The story.*the balance is.*a new process would differ`},
		"most runs, but not all": {func(t *gmptest.T) {
			if runs++; runs%10 != 0 {
				t.Error("by chance")
			}
		}, "every time"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if r := explore(t, c.body, gmptest.AllowLeaks()).want("uncontrolled", c.want); hasReplayCommand(r.text) {
				t.Errorf("it offers a replay:\n%s", r.text)
			}
		})
	}
}

func TestSharedLockThatIsLeftFreeDoesNotSpoilAReplay(t *testing.T) {
	var mu gmp.Mutex
	r := explore(t, func(t *gmptest.T) {
		mu.Lock()
		defer mu.Unlock()
		overdraft(t, false)
	}).want("failed")
	if !hasReplayCommand(r.text) {
		t.Errorf("it offers no replay:\n%s", r.text)
	}
}

package gmpprom_test

import (
	"context"
	"net/http/httptest"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmpprom"
)

func newRuntime(t *testing.T) *gmp.Runtime {
	rt, err := gmp.New(gmp.Config{Procs: 2})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { rt.Shutdown(context.Background()) })
	return rt
}

func newGroup(t *testing.T, rt *gmp.Runtime, config gmp.GroupConfig) *gmp.Group {
	g, err := rt.NewGroup(config)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func registryOf(rt *gmp.Runtime) *prometheus.Registry {
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(gmpprom.NewCollector(rt))
	return registry
}

// scrape returns each series of the text format, and its value.
func scrape(t *testing.T, registry *prometheus.Registry) map[string]float64 {
	w := httptest.NewRecorder()
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(w, httptest.NewRequest("GET", "/metrics", nil))
	if w.Code != 200 {
		t.Errorf("%d %s", w.Code, w.Body)
	}
	series := map[string]float64{}
	for line := range strings.Lines(w.Body.String()) {
		if !strings.HasPrefix(line, "#") {
			space := strings.LastIndex(line, " ")
			value, err := strconv.ParseFloat(strings.TrimSpace(line[space:]), 64)
			if series[line[:space]] = value; err != nil || !strings.HasPrefix(line, "gmp_") {
				t.Errorf("not a series of ours: %q", line)
			}
		}
	}
	return series
}

func expect(t *testing.T, got, want map[string]float64) {
	t.Helper()
	for series, value := range want {
		if v, ok := got[series]; !ok || v != value {
			t.Errorf("%s is %v (present: %v), want %v", series, v, ok, value)
		}
	}
}

func TestMetricsAreTheStats(t *testing.T) {
	rt := newRuntime(t)
	g := newGroup(t, rt, gmp.GroupConfig{Name: "a", MaxActive: 1, MaxQueued: 2})
	gate := gmp.NewChan[int](0)
	defer gate.Close()
	for range 6 {
		g.Go(func() { gate.Recv() })
	}
	for s := rt.Stats(); s.Switches == 0 || s.Parked != 1 || s.IdleProcs != 2 || s.BlockedMachines != 0; s = rt.Stats() {
		runtime.Gosched()
	}
	s := g.Stats()
	series := scrape(t, registryOf(rt))
	// A late wake-up can take one processor.
	if idle, busy := series[`gmp_processors{state="idle"}`], series[`gmp_processors{state="busy"}`]; idle+busy != 2 || busy > 1 {
		t.Errorf("%v processors are idle and %v busy, want 2 in all and at most 1 busy", idle, busy)
	}
	expect(t, series, map[string]float64{
		`gmp_tasks{state="parked"}`:                                       1,
		`gmp_tasks_spawned_total`:                                         1,
		`gmp_tasks_completed_total`:                                       0,
		`gmp_group_tasks{group="a",state="parked"}`:                       1,
		`gmp_group_tasks{group="root",state="parked"}`:                    0,
		`gmp_group_jobs{group="a",state="active"}`:                        1,
		`gmp_group_jobs{group="a",state="queued"}`:                        2,
		`gmp_group_jobs_refused_total{group="a"}`:                         3,
		`gmp_group_running_seconds_total{group="a"}`:                      s.RunningTime.Seconds(),
		`gmp_group_job_delay_seconds_sum{group="a"}`:                      float64(s.JobDelay.Mean()) / 1e9,
		`gmp_group_job_delay_seconds_count{group="a"}`:                    1,
		`gmp_group_job_delay_seconds_bucket{group="a",le="68.719476736"}`: 1,
		`gmp_group_job_delay_seconds_bucket{group="root",le="1.024e-06"}`: 0,
	})
}

func TestMetricsFollowTheConventions(t *testing.T) {
	problems, err := testutil.CollectAndLint(gmpprom.NewCollector(newRuntime(t)))
	if err != nil || len(problems) > 0 {
		t.Error(problems, err)
	}
}

func TestAwkwardNamesStayDistinctText(t *testing.T) {
	rt := newRuntime(t)
	registry := registryOf(rt)
	want := map[string]float64{}
	for name, label := range map[string]string{
		"</script>":       `</script>`,
		"a\"} 1\nevil{\\": `a\"} 1\nevil{\\`,
		"\xff":            `\"\\xff\"`,
		"\xfe":            `\"\\xfe\"`,
		`"\xff"`:          `\"\\\"\\\\xff\\\"\"`,
		"\uFFFD":          "\uFFFD",
	} {
		g, n := newGroup(t, rt, gmp.GroupConfig{Name: name}), len(want)
		for range n {
			g.Go(func() {})
		}
		want[`gmp_group_tasks_spawned_total{group="`+label+`"}`] = float64(n)
	}
	expect(t, scrape(t, registry), want)
}

func TestNameReusedWhileTheOldGroupDrains(t *testing.T) {
	rt := newRuntime(t)
	registry := registryOf(rt)
	old, gate := newGroup(t, rt, gmp.GroupConfig{Name: "a"}), gmp.NewChan[int](0)
	defer gate.Close()
	old.Go(func() { gate.Recv() })
	expect(t, scrape(t, registry), map[string]float64{`gmp_group_tasks_spawned_total{group="a"}`: 1})
	old.Close()
	newGroup(t, rt, gmp.GroupConfig{Name: "a"})
	expect(t, scrape(t, registry), map[string]float64{`gmp_group_tasks_spawned_total{group="a"}`: 0, `gmp_tasks_spawned_total`: 1})
}

func TestTwoRuntimesShareARegistry(t *testing.T) {
	registry := prometheus.NewPedanticRegistry()
	for _, name := range []string{"x", "y"} {
		prometheus.WrapRegistererWith(prometheus.Labels{"runtime": name}, registry).MustRegister(gmpprom.NewCollector(newRuntime(t)))
	}
	expect(t, scrape(t, registry), map[string]float64{
		`gmp_group_tasks_spawned_total{group="root",runtime="x"}`: 0,
		`gmp_group_tasks_spawned_total{group="root",runtime="y"}`: 0,
	})
}

func TestRunningTimeNeverStepsBack(t *testing.T) {
	const series = `gmp_group_running_seconds_total{group="root"}`
	rt := newRuntime(t)
	registry := registryOf(rt)
	var during float64
	newGroup(t, rt, gmp.GroupConfig{MaxCPU: 2}).Run(context.Background(), func() error {
		gmp.NoYield(func() { // after a park, this runs on the root group's account until it ends
			gmp.Sleep(time.Microsecond)
			for began := gmp.RunningTime(); gmp.RunningTime()-began < 2*time.Millisecond; {
			}
			during = scrape(t, registry)[series]
		})
		return nil
	})
	if after := scrape(t, registry)[series]; during == 0 || after < during {
		t.Errorf("it went from %v to %v", during, after)
	}
}

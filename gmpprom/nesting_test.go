package gmpprom_test

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmpprom"
)

// nest makes a chain of groups within g, and returns the last.
func nest(t *testing.T, g *gmp.Group, names ...string) *gmp.Group {
	for _, name := range names {
		var err error
		if g, err = g.NewGroup(gmp.GroupConfig{Name: name}); err != nil {
			t.Fatal(err)
		}
	}
	return g
}

// work runs jobs in g, each until it has been billed some CPU time.
func work(t *testing.T, g *gmp.Group, jobs int) {
	for range jobs {
		err := g.Run(t.Context(), func() error {
			for before := g.Stats().CPUTime; g.Stats().CPUTime == before; {
				gmp.RunningTime()
			}
			return nil
		})
		if err := errors.Join(err, g.Wait(t.Context())); err != nil {
			t.Fatal(err)
		}
	}
}

// keyed returns a group for key that is not dropped, however long the test takes.
func keyed(t *testing.T, g *gmp.Group, key string) *gmp.Group {
	member := g.Keyed(key)
	if err := member.SetConfig(gmp.GroupConfig{}); err != nil {
		t.Fatal(err)
	}
	return member
}

func sum(series map[string]float64, metric string) (total float64, count int) {
	for name, value := range series {
		if strings.HasPrefix(name, metric+"{") {
			total, count = total+value, count+1
		}
	}
	return total, count
}

func TestNoSumCountsWorkTwice(t *testing.T) {
	rt := newRuntime(t)
	a := nest(t, rt.Root(), "a")
	b := nest(t, a, "b")
	c := nest(t, b, "c")
	work(t, a, 1)
	work(t, b, 2)
	work(t, c, 4)
	work(t, keyed(t, c, "k"), 8)
	work(t, keyed(t, c, "k").Keyed("inner"), 16)
	series := scrape(t, registryOf(rt))
	expect(t, series, map[string]float64{
		`gmp_group_tasks_spawned_total{group="a"}`:           31,
		`gmp_group_cpu_seconds_total{group="a"}`:             float64(a.Stats().CPUTime) / 1e9,
		`gmp_subgroup_tasks_spawned_total{group="a/b"}`:      2,
		`gmp_subgroup_job_delay_seconds_count{group="a/b"}`:  2,
		`gmp_subgroup_tasks_spawned_total{group="a/b/c"}`:    28,
		`gmp_key_tasks_spawned_total{group="a/b/c",key="k"}`: 24,
	})
	for prefix, want := range map[string]float64{"group": 31, "subgroup": 30, "key": 24} {
		if got, _ := sum(series, "gmp_"+prefix+"_tasks_spawned_total"); got != want {
			t.Errorf("the sum for each %s is %v, want %v", prefix, got, want)
		}
	}
	if problems, err := testutil.GatherAndLint(registryOf(rt)); err != nil || len(problems) > 0 {
		t.Error(problems, err)
	}
}

func TestClosingAGroupIsNotNewWorkForItsParent(t *testing.T) {
	rt := newRuntime(t)
	registry := registryOf(rt)
	b := nest(t, rt.Root(), "a", "b")
	c := nest(t, b, "c")
	work(t, b, 1)
	work(t, nest(t, c, "d"), 4)
	scrape(t, registry)
	work(t, c, 2) // which no scrape sees in c
	c.Close()
	work(t, nest(t, b, "c"), 8)
	for range 2 {
		expect(t, scrape(t, registry), map[string]float64{
			`gmp_group_tasks_spawned_total{group="a"}`:        15,
			`gmp_subgroup_tasks_spawned_total{group="a/b"}`:   3,
			`gmp_subgroup_tasks_spawned_total{group="a/b/c"}`: 8,
		})
	}
}

func TestAwkwardPathsAndKeysStayDistinct(t *testing.T) {
	rt := newRuntime(t)
	long := strings.Repeat("é", 1<<19)
	keys := []string{"", `""`, "k", "b/k", "\xff", "\xfe", `"\xff"`, "a\"} 1\n", long + "1", long + "2"}
	paths := [][]string{{"a/b/c"}, {"a/b", "c"}, {"a", "b/c"}, {`"a`, `b"`, "c"}, {"\xff", "root"}, {"x", long + "/1"}, {"y", "b", "c"}}
	for _, path := range paths {
		g := nest(t, rt.Root(), path...)
		for _, key := range keys {
			work(t, keyed(t, g, key), 1)
		}
	}
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(gmpprom.Config{TopKeys: len(keys)}.NewCollector(rt))
	series := scrape(t, registry)
	if _, n := sum(series, "gmp_key_tasks_spawned_total"); n != len(paths)*len(keys) {
		t.Errorf("%d keys have series, want %d", n, len(paths)*len(keys))
	}
	expect(t, series, map[string]float64{
		`gmp_group_tasks_spawned_total{group="a/b/c"}`:           10,
		`gmp_subgroup_tasks_spawned_total{group="\"a/b\"/c"}`:    10,
		`gmp_subgroup_tasks_spawned_total{group="a/\"b/c\""}`:    10,
		`gmp_key_tasks_spawned_total{group="\"a/b/c\"",key="k"}`: 1,
		`gmp_key_tasks_spawned_total{group="y/b/c",key="\"\""}`:  1,
		`gmp_key_tasks_spawned_total{group="y/b/c",key="b/k"}`:   1,
	})
	for name := range series {
		if len(name) > 500 {
			t.Fatalf("a series has a name of %d bytes", len(name))
		}
	}
}

func TestThousandsOfKeysMakeASmallScrape(t *testing.T) {
	const keys = 5000
	rt := newRuntime(t)
	g := nest(t, rt.Root(), "tenants")
	for i := range keys {
		work(t, keyed(t, g, fmt.Sprint("tenant-", i)), 1)
	}
	for topKeys, want := range map[int]int{-1: 0, 0: 5, 12: 12} {
		registry := prometheus.NewPedanticRegistry()
		registry.MustRegister(gmpprom.Config{TopKeys: topKeys}.NewCollector(rt))
		series := scrape(t, registry)
		expect(t, series, map[string]float64{`gmp_group_tasks_spawned_total{group="tenants"}`: keys})
		w := httptest.NewRecorder()
		promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(w, httptest.NewRequest("GET", "/metrics", nil))
		t.Logf("TopKeys %d: %d series in %d bytes", topKeys, len(series), w.Body.Len())
		if _, n := sum(series, "gmp_key_cpu_seconds_total"); n != want || w.Body.Len() > 32<<10 {
			t.Errorf("with TopKeys %d, %d keys have series, want %d, in at most 32 KiB", topKeys, n, want)
		}
	}
}

func TestShedJobsAreCounted(t *testing.T) {
	rt := newRuntime(t)
	g := newGroup(t, rt, gmp.GroupConfig{Name: "a", MaxActive: 1, MaxQueueDelay: time.Millisecond})
	gate := gmp.NewChan[int](0)
	defer gate.Close()
	g.Go(func() { gate.Recv(); gate.Recv() })
	gate.Send(0)
	if err := g.Keyed("k").TryRun(t.Context(), func() error { return nil }); !errors.Is(err, gmp.ErrFull) {
		t.Fatal(err)
	}
	expect(t, scrape(t, registryOf(rt)), map[string]float64{
		`gmp_group_jobs_shed_total{group="a"}`:    1,
		`gmp_group_jobs_refused_total{group="a"}`: 0,
	})
}

package gmpprom

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/gmp/gmp"
)

// A season plays scrapes to a ranking, on a clock of its own.
type season struct {
	ranking
	places int
	now    time.Time
	live   map[string]reading
}

func newSeason(places int) *season {
	return &season{places: places, now: time.Unix(1, 0), live: map[string]reading{}}
}

func (s *season) use(name string, cpu float64) {
	r, ok := s.live[name]
	if !ok {
		r.group = new(gmp.Group)
	}
	r.counters[cpuTime] += cpu
	s.live[name] = r
}

func (s *season) scrapeAfter(d time.Duration) (top []string) {
	s.now = s.now.Add(d)
	s.update(s.live, s.now, s.places)
	for _, k := range s.top {
		top = append(top, k.name)
	}
	slices.Sort(top)
	return top
}

func (s *season) expectAfter(t *testing.T, d time.Duration, want ...string) {
	t.Helper()
	if got := s.scrapeAfter(d); !slices.Equal(got, want) {
		t.Fatalf("the top is %q, want %q", got, want)
	}
}

func TestRecentUseOutweighsOld(t *testing.T) {
	s := newSeason(2)
	s.use("old", 1000)
	s.use("steady", 10)
	s.use("light", 1)
	s.expectAfter(t, 0, "old", "steady")
	s.use("steady", 10)
	s.use("light", 10)
	s.expectAfter(t, 10*halfLife, "light", "steady")
}

func TestKeyWithNoCPUTimeTakesNoPlace(t *testing.T) {
	s := newSeason(2)
	s.use("idle", 0)
	s.use("busy", 1)
	s.expectAfter(t, 0, "busy")
}

func TestNearEqualsDoNotTradePlaces(t *testing.T) {
	s := newSeason(1)
	for round := range 10 {
		s.use("a", float64(110-20*(round%2)))
		s.use("b", 100)
		s.expectAfter(t, tenure, "a")
	}
}

func TestChurnIsBoundedHoweverOftenTheHeaviestChange(t *testing.T) {
	const places, tenures, scrapesEach = 3, 5, 60
	s, seen := newSeason(places), map[string]bool{}
	for scrape := range tenures * scrapesEach {
		clear(s.live)
		for i := range 20 {
			s.use(fmt.Sprint(scrape, "-", i), float64(1+scrape*scrape))
		}
		for _, name := range s.scrapeAfter(tenure / scrapesEach) {
			seen[name] = true
		}
	}
	if len(seen) != places*tenures || len(s.keys) > len(s.live)+places {
		t.Errorf("%d keys had series, want %d; %d are remembered", len(seen), places*tenures, len(s.keys))
	}
}

func TestCountersOutlastAKeysGroups(t *testing.T) {
	s := newSeason(1)
	expectCPU := func(want float64) {
		t.Helper()
		if s.expectAfter(t, time.Second, "a"); s.top[0].counters()[cpuTime] != want {
			t.Errorf("the counters are %v, want a CPU time of %v", s.top[0].counters(), want)
		}
	}
	s.use("a", 10)
	expectCPU(10)
	s.use("a", -1) // a step back
	expectCPU(10)
	clear(s.live)
	s.use("a", 12) // dropped and made again between scrapes, with no fall to show it
	expectCPU(22)
	clear(s.live)
	expectCPU(22)
	s.use("a", 1)
	expectCPU(23)
	clear(s.live)
	if s.expectAfter(t, tenure); len(s.keys) > 0 {
		t.Errorf("%v is remembered", s.keys)
	}
}

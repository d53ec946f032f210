package gmphttp

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/observe/trace"
)

const awkwardName = "</script>\xff"

// busyRuntime has a task that keeps waking, in a group with an awkward name.
func busyRuntime(t *testing.T) *gmp.Runtime {
	rt, err := gmp.New(gmp.Config{Procs: 1})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { rt.Shutdown(context.Background()) })
	g, err := rt.NewGroup(gmp.GroupConfig{Name: awkwardName})
	if err != nil {
		t.Fatal(err)
	}
	started := make(chan struct{})
	g.Go(func() {
		for close(started); rt.Context().Err() == nil; {
			gmp.Sleep(100 * time.Microsecond)
		}
	})
	<-started
	return rt
}

func request(rt *gmp.Runtime, method, page string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	Debug(rt).ServeHTTP(w, httptest.NewRequest(method, "/any/prefix/"+page, nil))
	return w
}

func readWholeTrace(t *testing.T, r io.Reader) *trace.File {
	t.Helper()
	file, err := trace.Read(r)
	if err != nil || file.CutShort {
		t.Fatalf("got %+v, %v", file, err)
	}
	return file
}

func TestDebugAnswers(t *testing.T) {
	rt := busyRuntime(t)
	for _, c := range []struct {
		method, page string
		status       int
		says         string
	}{
		{"GET", "", 200, "trace?seconds=N"},
		{"GET", "tasks", 200, `in group "</script>\xff"`},
		{"GET", "other", 404, "tasks"},
		{"POST", "tasks", 405, "GET"},
		{"HEAD", "trace", 405, "GET"},
		{"GET", "trace?seconds=61", 400, `seconds is "61": want a number above 0 and at most 60`},
		{"GET", "trace?seconds=0", 400, `"0"`},
		{"GET", "trace?seconds=NaN", 400, `"NaN"`},
		{"GET", "trace?seconds=<b>", 400, `"<b>"`},
	} {
		w := request(rt, c.method, c.page)
		if w.Code != c.status || !strings.Contains(w.Body.String(), c.says) {
			t.Errorf("%s %s: %d %s", c.method, c.page, w.Code, w.Body)
		}
		if h := w.Header(); !strings.HasPrefix(h.Get("Content-Type"), "text/plain") || h.Get("X-Content-Type-Options") != "nosniff" {
			t.Errorf("%s %s could be taken for a page: %v", c.method, c.page, h)
		}
	}
}

func TestDebugStats(t *testing.T) {
	body := request(busyRuntime(t), "GET", "stats").Body.Bytes()
	var got struct {
		Procs, Spawned int
		RunDelay       struct{ Count int }
		Groups         []struct {
			Name       string
			ActiveJobs int
			JobDelay   struct{ Count int }
		}
	}
	if err := json.Unmarshal(body, &got); err != nil {
		t.Fatal(err)
	}
	if got.Procs != 1 || got.Spawned != 1 || got.RunDelay.Count == 0 || len(got.Groups) != 2 || bytes.ContainsRune(body, '<') {
		t.Fatalf("%s", body)
	}
	if g := got.Groups[0]; g.Name != "</script>\uFFFD" || g.ActiveJobs != 1 || g.JobDelay.Count != 1 {
		t.Errorf("%s", body)
	}
}

func TestDebugStatsNestGroupsAndShowFewKeys(t *testing.T) {
	rt := busyRuntime(t)
	outer, _ := rt.NewGroup(gmp.GroupConfig{Name: "outer"})
	inner, _ := outer.NewGroup(gmp.GroupConfig{Name: "inner"})
	for i := range 100 {
		inner.Keyed(strconv.Itoa(i)).SetConfig(gmp.GroupConfig{}) // so that it is not dropped
	}
	heavy := inner.Keyed("42")
	heavy.Run(t.Context(), func() error {
		for heavy.Stats().CPUTime == 0 {
			gmp.RunningTime()
		}
		return nil
	})
	type group struct {
		Name            string
		CPUTime, Keys   int
		Shed            *int
		Groups, TopKeys []group
	}
	var got group
	body := request(rt, "GET", "stats").Body.Bytes()
	if err := json.Unmarshal(body, &got); err != nil || len(got.Groups) != 3 || len(got.Groups[1].Groups) != 1 {
		t.Fatalf("%v: %s", err, body)
	}
	g := got.Groups[1].Groups[0]
	if g.Name != "inner" || g.CPUTime == 0 || g.Shed == nil || g.Keys != 100 || len(g.TopKeys) != topKeys || g.TopKeys[0].Name != "42" {
		t.Errorf("%s", body)
	}
}

func TestDebugTraceOutlastsTheServersWriteTimeout(t *testing.T) {
	server := httptest.NewUnstartedServer(Debug(busyRuntime(t)))
	server.Config.WriteTimeout = 10 * time.Millisecond
	server.Start()
	defer server.Close()
	response, err := server.Client().Get(server.URL + "/trace?seconds=0.05")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if name := readWholeTrace(t, response.Body).Name(trace.GroupName, 1); name != awkwardName {
		t.Errorf("the group is %q", name)
	}
}

func TestDebugTraceEndsEarly(t *testing.T) {
	rt := busyRuntime(t)
	gone, leave := context.WithCancel(context.Background())
	leave()
	for ctx, maxBytes := range map[context.Context]int{gone: maxTraceBytes, context.Background(): 1000} {
		w, began := httptest.NewRecorder(), time.Now()
		serveTrace(rt, w, httptest.NewRequestWithContext(ctx, "GET", "/trace?seconds=60", nil), maxBytes)
		if readWholeTrace(t, w.Body); time.Since(began) >= time.Minute {
			t.Errorf("with a limit of %d bytes, it ran its full time", maxBytes)
		}
	}
}

func TestDebugTraceSaysWhyItCannotStart(t *testing.T) {
	rt := busyRuntime(t)
	refused := func(status int, why string) {
		t.Helper()
		w := request(rt, "GET", "trace")
		if w.Code != status || !strings.Contains(w.Body.String(), why) || w.Header().Get("Content-Disposition") != "" {
			t.Errorf("got %d %v %s", w.Code, w.Header(), w.Body)
		}
	}
	if _, err := rt.StartTrace(io.Discard); err != nil {
		t.Fatal(err)
	}
	refused(http.StatusConflict, "already")
	rt.Shutdown(context.Background())
	refused(http.StatusServiceUnavailable, "closed")
}

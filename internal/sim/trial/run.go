package trial

import (
	"fmt"
	"math/rand/v2"
	"path"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sim/explore"
	"github.com/gmp/gmp/internal/sim/stage"
)

// A Run is one schedule, as its tasks see it. Once it has ended, while its tasks
// are being unwound, it ignores what it is told.
type Run struct {
	seed    uint64
	random  *rand.Rand
	failing atomic.Bool

	// Only the schedule's own tasks and its director use these.
	stopped  bool
	narrated *stage.Stage // nil if no story is being written
	said     utterance    // the latest
	failure  failure

	mu      sync.Mutex // an ordinary goroutine may report a failure
	verdict Verdict
	site    string // tells one failure from another
	detail  string
	logs    []string
	ended   bool
}

// maxLogs bounds the lines kept of one schedule.
const maxLogs = 10_000

// Rand returns a source that depends only on the schedule's seed.
func (r *Run) Rand() *rand.Rand {
	if r.random == nil {
		r.random = rand.New(rand.NewPCG(r.seed, explore.Mix(r.seed, 0)))
	}
	return r.random
}

// Log keeps a line, which is shown only if this schedule is.
func (r *Run) Log(line string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.ended && len(r.logs) < maxLogs {
		r.logs = append(r.logs, line)
	}
}

// Fail marks the run as failed at the given place, unless it has already failed.
func (r *Run) Fail(site string) { r.conclude(Failed, site, "") }

// Crash marks the run as one in which the program would have died, unless it has already failed.
func (r *Run) Crash(detail string) { r.conclude(Panicked, Site(Callers()), detail) }

// Race marks the run as one in which the detector has found one, unless it has already failed.
func (r *Run) Race(site, report string) { r.conclude(Raced, site, report) }

// GiveUp marks the run as one that a schedule cannot control, unless it has already failed.
func (r *Run) GiveUp(why string) { r.conclude(Uncontrolled, "", why) }

// Skip marks the run as skipped, unless it has failed.
func (r *Run) Skip() { r.conclude(Skipped, "", "") }

// Verdict returns the verdict so far.
func (r *Run) Verdict() Verdict {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.verdict
}

// Ended reports whether the schedule is over, and its tasks are being unwound.
func (r *Run) Ended() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.ended
}

// Stop ends the schedule at the caller's next scheduling point.
func (r *Run) Stop() { r.stopped = true }

func (r *Run) conclude(v Verdict, site, detail string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.ended && r.verdict < Failed {
		r.verdict, r.site, r.detail = v, site, detail
		r.noteFailure(v, site)
		r.failing.Store(v >= Failed)
	}
}

func (r *Run) end() (v Verdict, site, detail string, logs []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ended = true
	return r.verdict, r.site, r.detail, r.logs
}

// Site returns the file and line of the first of the calls that is not gmp's own,
// and not in one of the given functions.
func Site(calls []uintptr, helpers ...string) string {
	for len(calls) > 0 {
		frame := trace.UserFrame(calls)
		if !slices.Contains(helpers, frame.Function) {
			return place(frame)
		}
		calls = calls[1:]
	}
	return ""
}

// ProgramSite is Site for the first call that is not in the standard library either.
func ProgramSite(calls []uintptr) string {
	for frames, more := runtime.CallersFrames(calls), len(calls) > 0; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); place(frame) != "" && !isStandard(frame.File) {
			return place(frame)
		}
	}
	return ""
}

// standardRoot is the folder of the standard library's source, or "" under -trimpath.
var standardRoot = sync.OnceValue(func() string {
	file, _ := runtime.FuncForPC(reflect.ValueOf(runtime.Gosched).Pointer()).FileLine(reflect.ValueOf(runtime.Gosched).Pointer())
	return strings.TrimSuffix(file, "runtime/"+path.Base(file))
})

func isStandard(file string) bool {
	if root := standardRoot(); root != "" {
		return strings.HasPrefix(file, root)
	}
	first, _, _ := strings.Cut(file, "/")
	return !strings.Contains(first, ".")
}

func place(frame runtime.Frame) string {
	if frame.File == "" || frame.File == "<gmp>" || trace.IsLibraryFrame(frame) {
		return ""
	}
	return fmt.Sprintf("%s:%d", filepath.Base(frame.File), frame.Line)
}

// Callers returns the calls above its caller.
func Callers() []uintptr {
	calls := make([]uintptr, stage.MostCalls)
	return calls[:runtime.Callers(2, calls)]
}

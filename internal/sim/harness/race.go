package harness

import (
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gmp/gmp/internal/sched/race"
	"github.com/gmp/gmp/internal/sim/stage"
)

// Under -race, the detector writes to a file, which the worker reads after any step that has added to it.

const racesFile = "races"

// raceOptions follow the user's own. A race must be reported each time, for its schedule to be shrunk.
func raceOptions(dir string) string {
	return fmt.Sprintf(`GORACE=%s log_path="%s" exitcode=0 halt_on_error=0 atexit_sleep_ms=0 suppress_equal_stacks=0 suppress_equal_addresses=0`,
		os.Getenv("GORACE"), filepath.Join(dir, racesFile))
}

type races struct {
	seen, stray int
	read        int // bytes of the file
}

// StrayRaces returns how many there have been between tests.
func (w *Worker) StrayRaces() int { return w.races.stray }

// checkRaces follows a step of a.
func (w *Worker) checkRaces(a *stage.Actor) {
	count := race.Errors()
	if count == w.races.seen || w.Job.Debugged { // the detector then prints its own reports
		return
	}
	file, err := os.Open(fmt.Sprint(filepath.Join(w.Job.Dir, racesFile), ".", os.Getpid()))
	if err != nil {
		w.die(err.Error())
	}
	defer file.Close()
	text, err := io.ReadAll(io.NewSectionReader(file, int64(w.races.read), math.MaxInt64-int64(w.races.read)))
	if err != nil {
		w.die(err.Error())
	}
	w.races.seen, w.races.read = count, w.races.read+len(text)
	for report := range strings.SplitSeq(string(text), "==================\n") {
		site, detail := parseRace(report)
		switch repeat := w.current != nil && w.tests[w.current.test] == nil; {
		case site == "" || w.stage.Unwinding() || repeat && a.ID == 0:
		case w.current != nil:
			w.Run().Race(site, detail)
		case !w.unclean && !w.anyFailed:
			w.races.stray++
			fmt.Fprintln(os.Stderr, detail)
		}
	}
}

var raceFrame = regexp.MustCompile(`(?m)^  (\S.*)\n +(.*):(\d+).*\n`)

// parseRace returns the places of a report's two accesses, and its text without gmp's frames. It returns
// nothing for an access of gmp's own, which has no locks that the detector knows of.
func parseRace(report string) (site, detail string) {
	const module = "github.com/gmp/gmp"
	isOurs := func(frame []string) bool {
		return strings.HasPrefix(frame[1], module+".") || strings.HasPrefix(frame[1], module+"/internal/") && !strings.Contains(frame[1], "_test.")
	}
	parts := strings.Split(report, "\n\n")
	if !strings.Contains(report, "DATA RACE") || len(parts) < 2 || strings.Contains(report, race.SchedulerName) {
		return "", ""
	}
	var sites []string
	for _, access := range parts[:2] {
		frames := raceFrame.FindAllStringSubmatch(access+"\n", -1)
		frames = slices.DeleteFunc(frames, func(frame []string) bool {
			return strings.HasPrefix(frame[1], "runtime.") || strings.Contains(frame[1], "/sched/race.") || strings.HasPrefix(frame[1], "internal/")
		})
		if len(frames) > 0 && isOurs(frames[0]) && !strings.Contains(frames[0][1], "/facade.") && !strings.Contains(frames[0][1], "noteTransfer") {
			return "", ""
		}
		if frames = slices.DeleteFunc(frames, isOurs); len(frames) > 0 {
			sites = append(sites, filepath.Base(frames[0][2])+":"+frames[0][3])
		}
	}
	slices.Sort(sites)
	return "race " + strings.Join(sites, " "), strings.TrimSpace(raceFrame.ReplaceAllStringFunc(report, func(frame string) string {
		if isOurs(raceFrame.FindStringSubmatch(frame)) {
			return ""
		}
		return frame
	}))
}

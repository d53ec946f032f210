package view

import (
	"fmt"
	"time"
)

// MaxPageEvents is the most events that one page holds. A browser needs about
// a hundred bytes for each.
const MaxPageEvents = 3_000_000

// A Window is the part of a trace from From up to To, counted from its start.
// A zero To means the end.
type Window struct{ From, To time.Duration }

func (w Window) endsBy(t int64) bool { return w.To != 0 && t >= int64(w.To) }

// bounds returns the window, cut to fit the trace.
func (v View) bounds() (from, to int64) {
	if v.Window.endsBy(v.Trace.Duration) {
		return int64(v.Window.From), int64(v.Window.To)
	}
	return int64(v.Window.From), v.Trace.Duration
}

// Check reports whether the window makes sense for the trace. The methods that
// write assume that it does.
func (v View) Check() error {
	switch w := v.Window; {
	case w.From < 0 || w.To < 0:
		return fmt.Errorf("the window's times must not be negative")
	case w.endsBy(int64(w.From)):
		return fmt.Errorf("the window ends at %v, which is not after its start at %v", w.To, w.From)
	case int64(w.From) > v.Trace.Duration:
		return fmt.Errorf("the window starts at %v, but the trace lasts %v", w.From, time.Duration(v.Trace.Duration))
	}
	return nil
}

// Fit reports whether the window holds at most limit events. If not, it returns
// a shorter one that does.
func (v View) Fit(limit int) (shorter Window, fits bool) {
	if v.Trace.Len <= limit {
		return v.Window, true
	}
	from := v.Window.From
	for e := range v.Trace.Events {
		if v.Window.endsBy(e.Time) {
			break
		}
		if e.Time < int64(from) {
			continue
		}
		if limit--; limit < 0 {
			length, unit := max(time.Duration(e.Time)-from, 1), time.Duration(1)
			for length/unit >= 100 { // two figures are easier to type
				unit *= 10
			}
			return Window{from, from + length.Truncate(unit)}, false
		}
	}
	return v.Window, true
}

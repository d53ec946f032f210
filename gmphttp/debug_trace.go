package gmphttp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/gmp/gmp"
)

const (
	maxTraceSeconds = 60
	maxTraceBytes   = 256 << 20
	// traceGrace is how long a slow client may keep the runtime's one trace after its time is up.
	traceGrace = 30 * time.Second
)

func serveTrace(rt *gmp.Runtime, w http.ResponseWriter, r *http.Request, maxBytes int) {
	text := cmp.Or(r.URL.Query().Get("seconds"), "1")
	seconds, err := strconv.ParseFloat(text, 64)
	if err != nil || !(seconds > 0 && seconds <= maxTraceSeconds) {
		http.Error(w, fmt.Sprintf("seconds is %.40q: want a number above 0 and at most %d", text, maxTraceSeconds), http.StatusBadRequest)
		return
	}
	length := time.Duration(seconds * float64(time.Second))
	// This also lifts a shorter WriteTimeout. A wrapped ResponseWriter may not allow it.
	http.NewResponseController(w).SetWriteDeadline(time.Now().Add(length + traceGrace))
	ctx, end := context.WithTimeout(r.Context(), length)
	defer end()

	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", `attachment; filename="gmp.trace"`)
	stop, err := rt.StartTrace(&meter{w, maxBytes, end})
	if err != nil {
		status := http.StatusConflict
		if errors.Is(err, gmp.ErrClosed) {
			status = http.StatusServiceUnavailable
		}
		w.Header().Del("Content-Disposition")
		http.Error(w, err.Error(), status)
		return
	}
	gmp.Block(func() { <-ctx.Done() })
	stop()
}

// A meter calls spent once enough has been written. It refuses nothing, so that
// the trace can end properly.
type meter struct {
	w     io.Writer
	left  int
	spent func()
}

func (m *meter) Write(p []byte) (int, error) {
	n, err := m.w.Write(p)
	if m.left -= n; m.left <= 0 || err != nil {
		m.spent()
	}
	return n, err
}

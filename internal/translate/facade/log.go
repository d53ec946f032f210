package facade

import (
	"io"
	"os"

	"github.com/gmp/gmp/internal/sim/stage"
)

// A logWriter is called with a native lock held. If a stage switched there, the next
// task to log would block it.
type logWriter struct{ to io.Writer }

func (w logWriter) Write(p []byte) (n int, err error) {
	s := stage.Current()
	if s == nil {
		return w.to.Write(p)
	}
	s.InOneStep(func() { n, err = w.to.Write(p) })
	return n, err
}

// LogWriter wraps a writer on its way to package log or slog.
func LogWriter(w io.Writer) io.Writer {
	if _, isFile := w.(*os.File); isFile || w == nil || w == io.Discard {
		return w
	}
	return logWriter{w}
}

// UnwrapLogWriter undoes LogWriter.
func UnwrapLogWriter(w io.Writer) io.Writer {
	if wrapped, ok := w.(logWriter); ok {
		return wrapped.to
	}
	return w
}

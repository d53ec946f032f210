package tb

import (
	"context"
	"io"
	"sync/atomic"
)

// A Host keeps what a test reports, and supplies what depends on where it runs.
type Host interface {
	// Write takes the test's Output.
	io.Writer
	// Log takes a message that begins with its site, and has no final newline.
	Log(message string)

	Fail(site string)
	Failed() bool
	// Abort follows Fail if the caller is about to be ended.
	Abort()
	// Skip is called just before the caller is ended.
	Skip()
	Skipped() bool

	// NewContext makes the test's Context. It must have no scheduling point.
	NewContext() (context.Context, context.CancelFunc)
	// TempRoot is where TempDir makes its directories, or "" for the usual place.
	TempRoot() string
}

// A zeroHost serves new(testing.T), which tests of assertions pass to what should fail.
type zeroHost struct{ failed, skipped atomic.Bool }

func (*zeroHost) Write(p []byte) (int, error) { return len(p), nil }
func (*zeroHost) Log(string)                  {}
func (h *zeroHost) Fail(string)               { h.failed.Store(true) }
func (h *zeroHost) Failed() bool              { return h.failed.Load() }
func (*zeroHost) Abort()                      {}
func (h *zeroHost) Skip()                     { h.skipped.Store(true) }
func (h *zeroHost) Skipped() bool             { return h.skipped.Load() }
func (*zeroHost) TempRoot() string            { return "" }

func (*zeroHost) NewContext() (context.Context, context.CancelFunc) {
	return context.WithCancel(context.Background())
}

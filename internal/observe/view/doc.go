// Package view turns a trace into a web page, a summary, a narrative or a file
// for Perfetto.
//
// All four watch one replay (replay.go), which alone knows what events mean. It
// keeps the state of every task, machine and processor (state.go), and reports
// steps, which are told in a sentence (phrases.go), and the changes of state that
// each makes. The page's scripts only apply and undo those changes.
//
// The trace of a test is retold without the scheduler's reasons (explored.go), and
// has an ending (ending.go) and perhaps messages between hosts (traffic.go).
//
// A replay's memory grows with what is alive at one time, never with the length of
// the trace. Anything else is a histogram, has a limit, or is kept in a [trace.Table].
package view

import "github.com/gmp/gmp/internal/observe/trace"

// A View is a trace and a way of looking at it.
type View struct {
	Trace  *trace.File
	Window Window
	Lang   Lang
	// Title and Intro head the page and the story.
	Title, Intro string
	// Scripted is for a scene, whose times mean nothing and are left out.
	Scripted bool
}

// Package internal embeds the packages below it that a translated program needs.
package internal

import "embed"

// Source holds package facade and all that it imports from this folder.
//
//go:embed atomics engine explore facade harness histogram netpoll race runq sched spare timers trace/*.go trial wait
var Source embed.FS

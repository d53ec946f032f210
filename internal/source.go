// Package internal embeds the packages below it that a translated program needs.
package internal

import "embed"

// Source holds package facade and all that it and the public packages import from this folder.
// It has the translator too, since a change to that must not be served from the build cache.
//
//go:embed netpoll observe/dump observe/trace/*.go sched sim socket unwind wait
//go:embed translate/*.go translate/facade translate/grouping
var Source embed.FS

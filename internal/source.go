// Package internal embeds the packages below it that a translated program needs.
package internal

import "embed"

// Source holds package facade and all that it imports from this folder.
//
//go:embed netpoll observe/dump observe/trace/*.go sched sim translate/facade unwind wait
var Source embed.FS

// Package facade is what translated code calls. It is not for people: its names
// and shapes suit package translate, and the two change together.
//
// Channel types stay native. The native channel keeps the buffer and the closed
// flag, and is only ever tried, never waited on. Tasks wait in queues beside it
// (table.go). Everything else stands in for a name in the standard library. A type
// keeps its name, because that is also the name of a field that embeds it.
//
// Every function works from an ordinary goroutine too, since the standard library
// calls back into translated code from its own.
package facade

// Package source reads a program's lines, and finds in them what an operation is on.
//
// It has a scanner of its own, since go/scanner would be left untranslated in every test
// binary. With no types to go by, it answers only where a line can be read in one way.
package source

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// A File is Go source. A nil one has no lines, and names nothing.
type File struct {
	text   string
	lines  []string
	tokens []token
}

// linked is when the running program was, or the zero time.
var linked = sync.OnceValue(func() time.Time {
	name, _ := os.Executable()
	if info, err := os.Stat(name); err == nil {
		return info.ModTime()
	}
	return time.Time{}
})

// Read returns a file that the running program was built from, or nil if that is gone or has been changed since.
func Read(name string) *File {
	if !filepath.IsAbs(name) || filepath.Ext(name) != ".go" {
		return nil
	}
	if info, err := os.Stat(name); err != nil || info.ModTime().After(linked()) {
		return nil
	}
	text, err := os.ReadFile(name)
	if err != nil {
		return nil
	}
	return parse(string(text))
}

func parse(text string) *File {
	return &File{text: text, lines: strings.Split(strings.TrimSuffix(text, "\n"), "\n"), tokens: scan(text)}
}

// Line returns one, counted from 1, without its ending.
func (f *File) Line(n int) (text string, ok bool) {
	if f == nil || n < 1 || n > len(f.lines) {
		return "", false
	}
	return strings.TrimSuffix(f.lines[n-1], "\r"), true
}

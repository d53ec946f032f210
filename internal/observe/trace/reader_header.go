package trace

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// Every error from [Read] or [Open] wraps one of these, or is a failure to read or write.
var (
	errEmpty   = errors.New("the file is empty")
	errForeign = errors.New("not a gmp trace")
	errVersion = errors.New("the trace is from a newer gmp")
	errCorrupt = errors.New("the trace is corrupt")
)

var errNoContent = fmt.Errorf("%w but for part of a header: it was cut short before anything was recorded", errEmpty)

func (f *File) readHeader(in *bufio.Reader) error {
	peeked, err := in.Peek(32)
	if err != nil && err != io.EOF {
		return err
	}
	start := string(peeked)
	switch {
	case start == "":
		return errEmpty
	case strings.HasPrefix(magic, start):
		return errNoContent
	case !strings.HasPrefix(start, magic):
		return fmt.Errorf("%w: %s", errForeign, identify(start))
	}
	switch version := start[len(magic)]; {
	case version == 0:
		return fmt.Errorf("%w: its format version is 0", errCorrupt)
	case version > formatVersion:
		return fmt.Errorf("%w: its format is version %d, and this one reads up to version %d", errVersion, version, formatVersion)
	}
	f.Version = int(start[len(magic)])
	_, err = in.Discard(len(magic) + 1)
	return err
}

// identify recognizes the files that are most easily mistaken for a trace.
func identify(start string) string {
	for _, known := range []struct{ pattern, what string }{
		{`^go 1\.\d+ trace`, "it is a Go runtime trace, which 'go tool trace' opens"},
		{`^\x1f`, "it looks compressed; unpack it or, if it is a profile, use 'go tool pprof'"},
		{`^\s*[\[{]`, "it looks like JSON; an export for Perfetto opens in Perfetto"},
		{`(?i)^\s*<(!doctype|html)`, "it is a web page, which a browser opens"},
	} {
		if regexp.MustCompile(known.pattern).MatchString(start) {
			return known.what
		}
	}
	return fmt.Sprintf("it begins %q", start[:min(len(start), len(magic))])
}

package harness

import (
	"fmt"
	"iter"
	"os"
	"strings"
)

// The files that users keep are lines of text. The first says what the file is, and in which version.

func storedHeader(kind string) string { return "gmp " + kind + " v1" }

// readStored yields the lines after the first, with their numbers, but for comments and blank ones.
func readStored(name, kind string) (iter.Seq2[int, string], error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	header, rest, _ := strings.Cut(strings.TrimPrefix(string(data), "\uFEFF"), "\n")
	switch header = strings.TrimSpace(header); {
	case header == storedHeader(kind):
	case strings.HasPrefix(header, "gmp "+kind+" v"):
		return nil, fmt.Errorf("%s is from a newer gmp: it begins with %q", name, header)
	default:
		return nil, fmt.Errorf("%s is not a %s: want %q on its first line, in UTF-8", name, kind, storedHeader(kind))
	}
	return func(yield func(int, string) bool) {
		for i, line := range strings.Split(rest, "\n") {
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' && !yield(i+2, line) {
				return
			}
		}
	}, nil
}

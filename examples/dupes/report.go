package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"
	"unicode/utf8"
)

// duplicates returns the sets of files that share a digest, keeping their order.
func duplicates(files []file) (sets [][]file) {
	bySum := map[digest][]file{}
	for _, f := range files {
		bySum[f.sum] = append(bySum[f.sum], f)
	}
	for _, f := range files {
		if set := bySum[f.sum]; len(set) > 1 && set[0].path == f.path {
			sets = append(sets, set)
		}
	}
	return sets
}

func printSets(w io.Writer, sets [][]file) error {
	out := bufio.NewWriter(w)
	for i, set := range sets {
		if i > 0 {
			fmt.Fprintln(out)
		}
		for _, f := range set {
			fmt.Fprintf(out, "%x  %s\n", f.sum, displayPath(f.path))
		}
	}
	return out.Flush()
}

func printFailure(w io.Writer, f file) {
	err := f.err
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err // Its own message has the path, unquoted.
	}
	fmt.Fprintf(w, "dupes: skipping %s: %v\n", displayPath(f.path), err)
}

// displayPath quotes a path that has anything invisible in it, or that would look quoted.
func displayPath(path string) string {
	plain := path != "" && path[0] != '"' && path == strings.TrimSpace(path) && utf8.ValidString(path) &&
		!strings.ContainsFunc(path, func(r rune) bool { return !strconv.IsPrint(r) })
	if plain {
		return path
	}
	return strconv.Quote(path)
}

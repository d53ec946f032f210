// Dupes lists the files under a directory that have the same contents.
//
// Usage:
//
//	dupes [-open N] DIR
//
// Each set of duplicates is printed as a paragraph of SHA-256 sums and paths, in
// order of path. A path that could be misread is quoted as a Go string. Symbolic
// links below DIR, devices, pipes and sockets are ignored; hard links and empty
// files count as duplicates. What cannot be read is reported on standard error and
// skipped, and the exit status is then 1.
package main

import (
	"flag"
	"fmt"
	"io"
	"os"
)

func main() {
	os.Exit(run(os.Args[1:], os.Stdout, os.Stderr))
}

func run(args []string, stdout, stderr io.Writer) (status int) {
	flags := flag.NewFlagSet("dupes", flag.ContinueOnError)
	flags.SetOutput(stderr)
	maxOpen := flags.Int("open", 32, "hash at most `N` files at once, N > 0")
	flags.Usage = func() {
		fmt.Fprintln(stderr, "usage: dupes [-open N] DIR")
		flags.PrintDefaults()
	}
	if flags.Parse(args) != nil {
		return 2
	}
	if flags.NArg() != 1 || *maxOpen < 1 {
		flags.Usage()
		return 2
	}

	files, failures := scan(flags.Arg(0), *maxOpen, hashFile)
	for _, f := range failures {
		printFailure(stderr, f)
		status = 1
	}
	if err := printSets(stdout, duplicates(files)); err != nil {
		fmt.Fprintln(stderr, "dupes:", err)
		status = 1
	}
	return status
}

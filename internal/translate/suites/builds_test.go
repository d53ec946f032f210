package suites

import (
	"debug/dwarf"
	"debug/elf"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// These flags compile the standard library afresh, so they are too slow for the command's own tests.

const racy = `package main

import (
	"fmt"
	"runtime"
	"sync"
	"time"
)

func main() {
	var wg sync.WaitGroup
	n := 0
	for range 2 {
		wg.Go(func() {
			for start := time.Now(); time.Since(start) < 200*time.Millisecond; {
				n++
			}
		})
	}
	wg.Wait()
	_, file, line, _ := runtime.Caller(0)
	fmt.Printf("%T at %s:%d\n", &wg, file, line)
}
`

func TestRaceDetector(t *testing.T) {
	s := begin(t, "builds")
	out, _ := s.run(s.module("main.go", racy), s.gmp, "run", "--procs=2", "-race", ".")
	s.expect("a race", out, "DATA RACE", "main.go:16", "*facade.WaitGroup")
	s.expect("no race", s.must("", s.gmp, "run", "-race", "./testdata/speed", "select"), "400000 ")
}

func TestTrimpath(t *testing.T) {
	s := begin(t, "builds")
	s.expect("-trimpath", s.must(s.module("main.go", racy), s.gmp, "run", "-trimpath", "."), "*facade.WaitGroup at example/main.go:21")
}

func TestCrossCompiling(t *testing.T) {
	s := begin(t, "builds")
	dir := s.module("main.go", racy)
	for _, target := range []string{"windows/amd64", "darwin/arm64"} {
		goos, goarch, _ := strings.Cut(target, "/")
		t.Setenv("GOOS", goos)
		t.Setenv("GOARCH", goarch)
		if out := s.must(dir, s.gmp, "build", "-o", "program"); strings.Contains(out, "left as it is") {
			t.Error(out)
		}
		s.expect(target, s.read(filepath.Join(dir, "program")), "GOOS="+goos, "facade.(*WaitGroup).goIn")
	}
}

func TestDebuggerIsGivenTheUsersLines(t *testing.T) {
	s := begin(t, "builds")
	if runtime.GOOS != "linux" {
		t.Skip("it reads ELF")
	}
	dir := s.module("main.go", racy)
	s.must(dir, s.gmp, "build", "-gcflags=-N -l", "-o", "program")
	file, err := elf.Open(filepath.Join(dir, "program"))
	s.check(err)
	defer file.Close()
	data, err := file.DWARF()
	s.check(err)
	var lines []int
	for units := data.Reader(); ; units.SkipChildren() {
		unit, err := units.Next()
		if s.check(err); unit == nil {
			break
		}
		table, err := data.LineReader(unit)
		s.check(err)
		for e := new(dwarf.LineEntry); table != nil && table.Next(e) == nil; {
			if e.IsStmt && e.File.Name == filepath.Join(dir, "main.go") {
				lines = append(lines, e.Line)
			}
		}
	}
	for _, statement := range []int{11, 12, 13, 14, 15, 16, 20, 21, 22} {
		if !slices.Contains(lines, statement) {
			t.Errorf("no breakpoint can be set on line %d", statement)
		}
	}
}

func (s *suite) expect(name, out string, parts ...string) {
	if i := slices.IndexFunc(parts, func(part string) bool { return !strings.Contains(out, part) }); i >= 0 {
		s.tally(name, "no "+parts[i]+" in:\n"+out)
	} else {
		s.tally(name, "")
	}
}

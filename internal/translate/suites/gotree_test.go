package suites

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A program is one of Go's own tests. It passes by printing what is expected, if anything.
type program struct {
	name        string
	flags, args []string
	generates   bool // its output is the program to run
}

func TestGoChannelPrograms(t *testing.T) {
	s := begin(t, "chan")
	s.runPrograms(true)
	if s.passed < s.total || s.total < 15 {
		t.Error("every one must pass")
	}
}

func TestGoConcurrentPrograms(t *testing.T) {
	s := begin(t, "tree")
	s.runPrograms(false)
	if s.passed*100 < s.total*95 || s.total < 80 {
		t.Error("95% must pass")
	}
}

func (s *suite) runPrograms(ofChannels bool) {
	root := filepath.Join(s.goroot, "test")
	if _, err := os.Stat(root); err != nil {
		clear(s.exceptions)
		s.Skip("this Go was installed without its test folder")
	}
	var programs []program
	s.check(fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		isOfChannels := strings.HasPrefix(name, "chan/") || name == "ken/chan.go" || name == "ken/chan1.go"
		if err == nil && strings.HasSuffix(name, ".go") && !strings.Contains(name, ".dir/") && isOfChannels == ofChannels {
			if p, runs := s.readProgram(root, name); runs && (ofChannels || !p.generates && isConcurrent(filepath.Join(root, name))) {
				programs = append(programs, p)
			}
		}
		return err
	}))
	scratch := s.TempDir()
	each(programs, func(p program) {
		file := p.name
		expected, _ := os.ReadFile(filepath.Join(root, strings.TrimSuffix(p.name, ".go")+".out"))
		if p.generates {
			source, err := s.run(root, s.gmp, "run", p.name)
			if file = filepath.Join(scratch, filepath.Base(p.name)); err != nil || os.WriteFile(file, []byte(source), 0o666) != nil {
				s.tally(p.name, fmt.Sprint("generating: ", err, "\n", source))
				return
			}
		}
		out, err := s.run(root, slices.Concat([]string{s.gmp, "run"}, p.flags, []string{file}, p.args)...)
		if err == nil && out == string(expected) {
			s.tally(p.name, "")
		} else {
			s.tally(p.name, fmt.Sprint(err, "\n", out))
		}
	})
}

// readProgram reports whether a file asks to be run on this system.
func (s *suite) readProgram(root, name string) (p program, runs bool) {
	p.name = name
	for line := range strings.Lines(s.read(filepath.Join(root, name))) {
		words := strings.Fields(strings.TrimPrefix(line, "//"))
		if len(words) == 0 || strings.HasPrefix(words[0], "go:build") {
			continue
		}
		if p.generates = words[0] == "runoutput"; words[0] != "run" && !p.generates {
			return p, false
		}
		for _, word := range words[1:] {
			if takesValue := len(p.flags) > 0 && p.flags[len(p.flags)-1] == "-gcflags"; strings.HasPrefix(word, "-") || takesValue {
				p.flags = append(p.flags, word)
			} else {
				p.args = append(p.args, word)
			}
		}
		break
	}
	runs, _ = build.Default.MatchFile(filepath.Join(root, filepath.Dir(name)), filepath.Base(name))
	return p, runs
}

// isConcurrent reports whether a file starts a goroutine, uses a channel or imports sync.
func isConcurrent(name string) bool {
	file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
	if err != nil {
		return false
	}
	for n := range ast.Preorder(file) {
		switch n := n.(type) {
		case *ast.GoStmt, *ast.SelectStmt, *ast.ChanType:
			return true
		case *ast.ImportSpec:
			if strings.HasPrefix(n.Path.Value, `"sync`) {
				return true
			}
		}
	}
	return false
}

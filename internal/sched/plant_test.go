package sched

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// An edit changes the shipped source. Many are compiled into one binary, so the new text
// tests BUG, which is true only in the run that names it.
type edit struct {
	file     string
	old, new string
}

// A plot is the source with edits planted in it, by file.
type plot map[string]string

// switchSource decides BUG. It waits for the flags, so that a fault is met by the test
// that is asked for, and not by a package's initialization.
const switchSource = `package %s
import ("flag"; "os")
var plantedBug = os.Getenv("PLANTED_BUG")
func planted(name string) bool { return plantedBug == name && flag.Parsed() }`

func (p plot) plant(t *testing.T, name string, e edit) {
	t.Helper()
	if p[e.file] == "" {
		source, err := os.ReadFile(e.file)
		if err != nil {
			t.Fatal(err)
		}
		p[e.file] = string(source)
		folder := filepath.Dir(filepath.Join("..", "sched", e.file))
		p[filepath.Join(folder, "planted.go")] = fmt.Sprintf(switchSource, filepath.Base(folder))
	}
	if n := strings.Count(p[e.file], e.old); n != 1 {
		t.Fatalf("%s: %s has %q %d times, want once", name, e.file, e.old, n)
	}
	guarded := strings.ReplaceAll(e.new, "BUG", fmt.Sprintf("planted(%q)", name))
	p[e.file] = strings.Replace(p[e.file], e.old, guarded, 1)
}

// A plantedBinary is the tests of one package, compiled over a plot.
type plantedBinary struct{ path, folder string }

func (p plot) build(t *testing.T, folder string, flags ...string) plantedBinary {
	t.Helper()
	dir := t.TempDir()
	write := func(name string, data []byte) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, data, 0o666); err != nil {
			t.Fatal(err)
		}
		return path
	}
	overlay := struct{ Replace map[string]string }{map[string]string{}}
	for file, source := range p {
		overlay.Replace[file] = write(strings.ReplaceAll(filepath.ToSlash(file), "/", "_"), []byte(source))
	}
	encoded, err := json.Marshal(overlay)
	if err != nil {
		t.Fatal(err)
	}
	binary := plantedBinary{filepath.Join(dir, "planted.exe"), folder}
	args := append([]string{"test", folder, "-c", "-vet=off", "-overlay", write("overlay.json", encoded), "-o", binary.path}, flags...)
	if out, err := exec.CommandContext(t.Context(), "go", args...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return binary
}

// run runs the tests with the named edit, if any, in force.
func (b plantedBinary) run(t *testing.T, name string, flags ...string) (output string, passed bool) {
	cmd := exec.CommandContext(t.Context(), b.path, flags...)
	cmd.Dir = b.folder
	cmd.Env = append(os.Environ(), "PLANTED_BUG="+name)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return string(out), err == nil
}

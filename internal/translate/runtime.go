package translate

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	_ "github.com/gmp/gmp" // which offers its source to package shipped
	"github.com/gmp/gmp/internal"
	"github.com/gmp/gmp/internal/shipped"
)

const (
	modulePath     = "github.com/gmp/gmp"
	facadePath     = modulePath + "/internal/translate/facade"
	runtimeVersion = "go1.26"
)

// publicPackages are those of gmp's own module that a program can import, besides gmp itself.
var publicPackages = family{modulePath + "/gmphttp", modulePath + "/gmpnet", modulePath + "/gmptest", modulePath + "/parallel"}

func isPublic(path string) bool      { return slices.Contains(publicPackages, path) }
func isOwnInternal(path string) bool { return strings.HasPrefix(path, modulePath+"/internal/") }

// isShipped reports whether a program gets this package from the command, and not from its own requirements.
func isShipped(path string) bool {
	dir, own := strings.CutPrefix(path, modulePath+"/internal/")
	if own {
		_, err := fs.Stat(internal.Source, dir)
		return err == nil
	}
	return path == modulePath || isPublic(path)
}

// A runtimeBuilder compiles the shipped packages as the program's own will be compiled, so that the
// two builds agree on every standard package, and share it through the build cache.
type runtimeBuilder struct {
	Go, Dir string
	Flags   []string
	Temp    string
}

// build returns the named packages, with all that they import.
func (b runtimeBuilder) build(p *plan, paths []string) (importConfig, error) {
	toolexec, err := p.flag(b.Temp)
	if err != nil {
		return nil, err
	}
	slices.Sort(paths)
	cmd := exec.Command(b.Go, slices.Concat([]string{"list", "-deps", "-export", "-f={{.ImportPath}}={{.Export}}", toolexec}, b.Flags, paths)...)
	cmd.Dir = b.Dir
	cmd.Env = append(cmd.Environ(), "GOFLAGS=-mod=mod", "GOWORK=off", "GO111MODULE=on", "GOTOOLCHAIN=local")
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("building the runtime: %w\n%s", err, bytes.TrimSpace(complaints.Bytes()))
	}
	for line := range strings.Lines(complaints.String()) {
		if strings.HasPrefix(line, "gmp: ") { // a hook is missing
			os.Stderr.WriteString(line)
		}
	}
	built := importConfig{}
	for line := range strings.Lines(string(out)) {
		if path, file, _ := strings.Cut(strings.TrimSpace(line), "="); file != "" {
			built[path] = file
		}
	}
	return built, nil
}

func digest(parts ...string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// runtimeDir returns the folder of the runtime's module. Its name changes with the runtime, and with the translator.
func (env goEnv) runtimeDir() (string, error) {
	files, err := runtimeFiles()
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	for _, f := range files {
		fmt.Fprintf(sum, "%s %d\n", f.name, len(f.data))
		sum.Write(f.data)
	}
	return env.cached(fmt.Sprintf("runtime-%x", sum.Sum(nil)[:8]), func(dir string) error { return writeFiles(dir, files) })
}

type file struct {
	name string // with slashes
	data []byte
}

func writeFiles(dir string, files []file) error {
	for _, f := range files {
		name := filepath.Join(dir, filepath.FromSlash(f.name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, f.data, 0o666)); err != nil {
			return err
		}
	}
	return nil
}

func runtimeFiles() ([]file, error) {
	files := []file{{"go.mod", fmt.Appendf(nil, "module %s\n\ngo %s\n", modulePath, strings.TrimPrefix(runtimeVersion, "go"))}}
	add := func(source fs.FS, under string) error {
		return fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.HasSuffix(name, "_test.go") || name == "source.go" {
				return err
			}
			data, err := fs.ReadFile(source, name)
			files = append(files, file{path.Join(under, name), data})
			return err
		})
	}
	err := errors.Join(add(shipped.Root(), ""), add(internal.Source, "internal"))
	return files, err
}

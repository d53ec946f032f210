package translate

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	_ "github.com/gmp/gmp" // which offers its source to package shipped
	"github.com/gmp/gmp/internal"
	"github.com/gmp/gmp/internal/shipped"
)

const (
	modulePath = "github.com/gmp/gmp"

	// A translated program's runtime has a module path of its own, so that the program
	// may also require gmp, at any version. No such domain can exist.
	runtimePath = "gmp.invalid/gmp"
	facadePath  = runtimePath + "/facade"

	// A module's go line must not exceed its user's, so the runtime's is the lowest, and
	// each of its files asks for runtimeVersion itself.
	runtimeVersion = "go1.26"
	runtimeGoMod   = "module " + runtimePath + "\n\ngo 1.0\n"
)

// runtimeDir returns the folder of the runtime's module.
func (env goEnv) runtimeDir() (string, error) {
	files, err := runtimeFiles()
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	for _, f := range files {
		fmt.Fprintf(sum, "%s %d\n%s", f.name, len(f.data), f.data)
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
	files := []file{{"go.mod", []byte(runtimeGoMod)}}
	add := func(source fs.FS, under string) error {
		return fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
			isSource := path.Ext(name) == ".s" || path.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go")
			if err != nil || !isSource || name == "source.go" {
				return err
			}
			data, err := fs.ReadFile(source, name)
			if path.Ext(name) == ".go" {
				data = withVersion(bytes.ReplaceAll(data, []byte(modulePath), []byte(runtimePath)))
			}
			if strings.HasPrefix(name, "translate/facade/") { // the one package that others may import
				name = strings.TrimPrefix(name, "translate/")
			} else {
				name = path.Join(under, name)
			}
			files = append(files, file{name, data})
			return err
		})
	}
	err := errors.Join(add(shipped.Root(), ""), add(internal.Source, "internal"))
	return files, err
}

var buildLine = regexp.MustCompile(`(?m)^//go:build ([^\r\n]*)`)

func withVersion(source []byte) []byte {
	if buildLine.Match(source) {
		return buildLine.ReplaceAll(source, []byte("//go:build "+runtimeVersion+" && ($1)"))
	}
	return append([]byte("//go:build "+runtimeVersion+"\n\n"), source...)
}

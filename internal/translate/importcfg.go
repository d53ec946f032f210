package translate

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
)

// An importConfig gives the compiled file of each package, by import path.
type importConfig map[string]string

// imports is what a compile or a link is told of other packages.
type imports struct {
	files   importConfig
	renamed map[string]string // from the path in the source, if that is vendored
	others  []string          // lines that mean nothing here
}

func readImports(name string) (*imports, error) {
	text, err := os.ReadFile(name)
	in := &imports{files: importConfig{}, renamed: map[string]string{}}
	for line := range strings.Lines(string(text)) {
		line = strings.TrimRight(line, "\r\n")
		verb, rest, _ := strings.Cut(line, " ")
		path, value, _ := strings.Cut(rest, "=")
		if verb == "packagefile" {
			in.files[path] = value
			continue
		}
		if in.others = append(in.others, line); verb == "importmap" {
			in.renamed[path] = value
		}
	}
	return in, err
}

func (in *imports) text() []byte {
	text := []byte(strings.Join(in.others, "\n") + "\n")
	for _, path := range slices.Sorted(maps.Keys(in.files)) {
		text = fmt.Appendf(text, "packagefile %s=%s\n", path, in.files[path])
	}
	return text
}

// supplyRuntime tells the tool of the runtime's packages. They take the place of any that the program has
// from its own requirement of gmp, so that it has one scheduler. So do the standard packages that they were
// built against, which are most often the very same files.
func (t *tool) supplyRuntime() (*imports, error) {
	in, err := readImports(t.flag("-importcfg"))
	if err != nil {
		return nil, err
	}
	supplied := t.Runtime
	var extras []string
	for path := range in.files {
		if isPublic(path) && supplied[path] == "" {
			extras = append(extras, path)
		}
	}
	if len(extras) > 0 { // few programs use these, and some of them import all of net/http
		more, err := t.Builder.build(t.plan, extras)
		if err != nil {
			return nil, err
		}
		supplied = maps.Clone(supplied)
		maps.Copy(supplied, more)
	}
	maps.Copy(in.files, supplied)
	name, err := t.write("importcfg", in.text())
	t.args[slices.Index(t.args, "-importcfg")+1] = name
	return in, err
}

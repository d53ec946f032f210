package translate

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/tools/go/packages"
)

// An overlay is the files that the go command is to see in place of those on disk.
type overlay struct {
	env   goEnv
	files map[string][]byte
}

// A replacement points a module, at one version or at all, to a folder.
type replacement struct{ path, version, dir string }

// supplyModules adds the runtime to the build, and moves each translated module to
// where the go command allows an overlay.
func (o *overlay) supplyModules(p *program, translated map[string]*packages.Module) error {
	runtimeDir, err := o.env.runtimeDir()
	if err != nil {
		return err
	}
	var replacements []replacement
	if p.isVendored(o.env) {
		if replacements, err = o.unvendor(); err != nil {
			return err
		}
	}
	for _, path := range slices.Sorted(maps.Keys(translated)) {
		if m := translated[path]; !m.Main && isWithin(m.Dir, o.env.GOMODCACHE) {
			dir, err := o.copyOut(m)
			if err != nil {
				return fmt.Errorf("copying %s out of the module cache: %w", m.Path, err)
			}
			replacements = append(replacements, replacement{m.Path, m.Version, dir})
		}
	}
	if o.env.inWorkspace() {
		return o.editWorkspace(runtimeDir, replacements)
	}
	return o.editModule(runtimeDir, replacements)
}

func (o *overlay) copyOut(m *packages.Module) (string, error) {
	info, err := os.Stat(m.Dir)
	if err != nil {
		return "", err
	}
	// The time tells a version that has been downloaded again, and may have been changed.
	name := filepath.Join("modules", fmt.Sprintf("%s-%x", strings.TrimPrefix(m.Dir, o.env.GOMODCACHE), info.ModTime().UnixNano()))
	dir, err := o.env.cached(name, func(dir string) error { return os.CopyFS(dir, os.DirFS(m.Dir)) })
	if err != nil {
		return "", err
	}
	for _, name := range slices.Collect(maps.Keys(o.files)) {
		if isWithin(name, m.Dir) {
			o.files[dir+strings.TrimPrefix(name, m.Dir)] = o.files[name]
			delete(o.files, name)
		}
	}
	o.files[filepath.Join(dir, "go.mod")], err = os.ReadFile(m.GoMod) // an old module has none of its own
	return dir, err
}

func (o *overlay) editModule(runtimeDir string, replacements []replacement) (err error) {
	name, source := o.env.GOMOD, []byte(nil)
	if o.env.inModule() {
		source, err = os.ReadFile(name)
	} else { // one that holds every folder
		var dir string
		dir, err = os.Getwd()
		name = filepath.Join(filepath.VolumeName(dir)+string(filepath.Separator), "go.mod")
		source = []byte("module gmp.invalid/main\n\ngo " + strings.TrimPrefix(o.env.language(), "go") + "\n")
	}
	if err != nil {
		return err
	}
	f, err := modfile.Parse(name, source, nil)
	if err != nil {
		return err
	}
	if f.Go == nil { // or the go command would want to add it
		err = f.AddGoStmt(unstatedGoVersion)
	}
	f.AddNewRequire(runtimePath, "v0.0.0", false)
	err = errors.Join(err, replaceAll(f, append(replacements, replacement{runtimePath, "", runtimeDir})))
	o.files[name] = modfile.Format(f.Syntax)
	return err
}

func (o *overlay) editWorkspace(runtimeDir string, replacements []replacement) error {
	source, err := os.ReadFile(o.env.GOWORK)
	if err != nil {
		return err
	}
	f, err := modfile.ParseWork(o.env.GOWORK, source, nil)
	if err != nil {
		return err
	}
	f.AddNewUse(runtimeDir, "")
	err = replaceAll(f, replacements)
	o.files[o.env.GOWORK] = modfile.Format(f.Syntax)
	return err
}

// replaceAll edits a go.mod or a go.work.
func replaceAll(f interface {
	AddReplace(oldPath, oldVersion, newPath, newVersion string) error
	Cleanup()
}, replacements []replacement) (err error) {
	for _, r := range replacements {
		err = errors.Join(err, f.AddReplace(r.path, r.version, r.dir, ""))
	}
	f.Cleanup()
	return err
}

// isVendored goes by the go command's own decision: a vendored module has no folder.
func (p *program) isVendored(env goEnv) bool {
	_, err := os.Stat(filepath.Join(env.vendorDir(), "modules.txt"))
	return err == nil && (env.inModule() || env.inWorkspace()) && !slices.ContainsFunc(p.all, func(pkg *packages.Package) bool {
		return pkg.Module != nil && !pkg.Module.Main && pkg.Module.Dir != ""
	})
}

// unvendor makes a module of each folder in vendor, where it stands. The go command
// checks vendor/modules.txt against go.mod, and would not accept the runtime.
func (o *overlay) unvendor() (replacements []replacement, err error) {
	list, err := os.ReadFile(filepath.Join(o.env.vendorDir(), "modules.txt"))
	if err != nil {
		return nil, err
	}
	goMod := ""
	for line := range strings.Lines(string(list)) {
		fields := strings.Fields(strings.ReplaceAll(line, ";", " "))
		switch {
		case len(fields) >= 3 && fields[0] == "#" && fields[2] != "=>":
			dir := filepath.Join(o.env.vendorDir(), filepath.FromSlash(fields[1]))
			replacements = append(replacements, replacement{fields[1], "", dir})
			goMod = filepath.Join(dir, "go.mod")
			o.files[goMod] = []byte("module " + modfile.AutoQuote(fields[1]) + "\n")
		case len(fields) >= 3 && fields[0] == "##" && fields[len(fields)-2] == "go":
			o.files[goMod] = fmt.Appendf(o.files[goMod], "go %s\n", fields[len(fields)-1])
		}
	}
	return replacements, nil
}

func (env goEnv) vendorDir() string {
	if env.inWorkspace() {
		return filepath.Join(filepath.Dir(env.GOWORK), "vendor")
	}
	return filepath.Join(filepath.Dir(env.GOMOD), "vendor")
}

// write stores the overlay in dir, and returns the flags that give it to the go command.
func (o *overlay) write(dir string) ([]string, error) {
	var files []file
	index := struct{ Replace map[string]string }{map[string]string{}}
	for name, data := range o.files {
		stored := fmt.Sprint(len(files), "_", filepath.Base(name))
		files, index.Replace[name] = append(files, file{stored, data}), filepath.Join(dir, stored)
	}
	data, err := json.Marshal(index)
	err = errors.Join(err, writeFiles(dir, append(files, file{"overlay.json", data})))
	return []string{"-overlay=" + filepath.Join(dir, "overlay.json"), "-mod=readonly"}, err
}

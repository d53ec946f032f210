package translate

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// ToolVerb is the first argument with which the go command runs gmp in place of a tool.
const ToolVerb = "toolexec"

// A plan is what a command tells the processes that the go command starts for it.
type plan struct {
	Mode             mode
	Key              string       // stands for all that the edits depend on, in the build cache
	Runtime          importConfig // the runtime and what it imports; nil while that is being built
	Builder          runtimeBuilder
	Groups, Settings string   // for the facade
	Chain            []string // the user's own -toolexec
	Module           string   // the folder of the user's own code
	Progress         string   // a file that grows by a byte for each package compiled
}

// flag stores p in dir, and returns the go command's flag that puts it to use.
func (p *plan) flag(dir string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	file, err := os.CreateTemp(dir, "plan")
	if err != nil {
		return "", err
	}
	err = errors.Join(json.NewEncoder(file).Encode(p), file.Close())
	return "-toolexec=" + quoteFields(self, ToolVerb, file.Name()), err
}

// quoteFields joins words as the go command splits them, which knows no escapes.
func quoteFields(words ...string) string {
	for i, word := range words {
		if strings.Contains(word, `"`) {
			words[i] = "'" + word + "'"
		} else {
			words[i] = `"` + word + `"`
		}
	}
	return strings.Join(words, " ")
}

// RunTool stands in for a tool. Its arguments are a plan's file, the tool, and the tool's own.
func RunTool(args []string) error {
	if len(args) < 2 {
		return errors.New(ToolVerb + " is for the go command to call")
	}
	var p plan
	data, err := os.ReadFile(args[0])
	if err := errors.Join(err, json.Unmarshal(data, &p)); err != nil {
		return err
	}
	t := &tool{plan: &p, path: args[1], args: args[2:]}
	name := strings.TrimSuffix(filepath.Base(t.path), ".exe")
	if name != "compile" && name != "link" {
		return t.run()
	}
	if slices.Equal(t.args, []string{"-V=full"}) {
		return t.printVersion(name)
	}
	if err := t.expandArgs(); err != nil {
		return err
	}
	if t.flag("-importcfg") == "" { // the go command is only asking what the tool can do
		return t.run()
	}
	if name == "link" {
		return t.link()
	}
	return t.compile()
}

// A tool is one run of the compiler, the linker or another.
type tool struct {
	*plan
	path string
	args []string
	long bool // its arguments came in a file
}

func (t *tool) command() *exec.Cmd {
	words := slices.Concat(t.Chain, []string{t.path}, t.args)
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Stdin, cmd.Stderr = os.Stdin, os.Stderr
	return cmd
}

func (t *tool) run() error {
	if t.long {
		escape := strings.NewReplacer(`\`, `\\`, "\n", `\n`)
		var text strings.Builder
		for _, arg := range t.args {
			text.WriteString(escape.Replace(arg) + "\n")
		}
		name, err := t.write("args", []byte(text.String()))
		if err != nil {
			return err
		}
		t.args = []string{"@" + name}
	}
	cmd := t.command()
	cmd.Stdout = os.Stdout
	return exitStatus(cmd.Run())
}

// expandArgs reads the file in which the go command passes a long command line.
func (t *tool) expandArgs() error {
	if t.long = len(t.args) == 1 && strings.HasPrefix(t.args[0], "@"); !t.long {
		return nil
	}
	text, err := os.ReadFile(t.args[0][1:])
	t.args = strings.Split(strings.TrimSpace(string(text)), "\n")
	for i, arg := range t.args {
		t.args[i] = strings.NewReplacer(`\\`, `\`, `\n`, "\n").Replace(arg)
	}
	return err
}

// printVersion adds the key to the tool's version, which is part of every key in the build cache.
// The go command takes the whole line from a release, and the last word from any other build.
func (t *tool) printVersion(name string) error {
	out, err := t.command().Output()
	key := t.Key
	if name == "link" {
		key = digest(key, t.Groups, t.Settings)
	}
	fmt.Printf("%s-gmp%s\n", strings.TrimSpace(string(out)), key)
	return exitStatus(err)
}

// flag returns the value that follows name, or "".
func (t *tool) flag(name string) string {
	if i := slices.Index(t.args, name); i >= 0 && i+1 < len(t.args) {
		return t.args[i+1]
	}
	return ""
}

// write makes a file in the go command's folder for this action, which that removes.
func (t *tool) write(name string, data []byte) (string, error) {
	name = filepath.Join(filepath.Dir(t.flag("-importcfg")), "gmp_"+name)
	return name, os.WriteFile(name, data, 0o666)
}

func (t *tool) link() error {
	os.Remove(t.Progress)
	own, err := readImports(t.flag("-importcfg"))
	if err != nil {
		return err
	}
	if _, err := t.supplyRuntime(); err != nil {
		return err
	}
	if own.files[modulePath] != "" {
		t.args = append([]string{"-X", facadePath + ".importsGmp=yes"}, t.args...)
	}
	native := strings.Join(slices.Concat(slices.Sorted(maps.Keys(t.Runtime)), publicPackages), " ")
	for _, variable := range []string{"groupRules=" + t.Groups, "builtSettings=" + t.Settings, "nativePackages=" + native} {
		t.args = append([]string{"-X", facadePath + "." + variable}, t.args...)
	}
	return t.run()
}

package main

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gmp/gmp/internal/verify/rig"
)

var (
	checkAPI = flag.Bool("api", false, "compare the exported API and the flags with "+apiFile)
	record   = flag.Bool("record", false, "with -api, add what is new to the file")
)

const apiFile = "../../api.txt"

// TestAPI holds what users can depend on against its record. Recording only adds, so a
// break needs an edit of the file, which a reviewer sees.
func TestAPI(t *testing.T) {
	if !*checkAPI {
		t.Skip("it builds the nested modules too, so it needs -api")
	}
	current := surface{}
	current.addCommand(newRootCommand())
	current.addPackages(t, "../..", ".", "./gmphttp", "./gmpnet", "./gmptest", "./parallel")
	current.addPackages(t, "../../gmpprom", ".")
	current.addPackages(t, "../../gmpgrpc", ".")

	text, err := os.ReadFile(apiFile)
	if err != nil {
		t.Fatal(err)
	}
	recorded := surface{}
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		if recorded[line] = true; !current[line] {
			t.Errorf("removed or changed, which breaks programs: %s", line)
		}
	}
	if *record {
		maps.Copy(recorded, current)
		lines := strings.Join(slices.Sorted(maps.Keys(recorded)), "\n") + "\n"
		if err := os.WriteFile(apiFile, []byte(lines), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for _, line := range slices.Sorted(maps.Keys(current)) {
		if !recorded[line] {
			t.Errorf("new; to promise it, run go test ./cmd/gmp -run TestAPI -api -record: %s", line)
		}
	}
}

// A surface has a line for each thing that a program can name.
type surface map[string]bool

func (s surface) add(format string, args ...any) {
	s[strings.TrimSpace(fmt.Sprintf(format, args...))] = true
}

func (s surface) addCommand(c *cobra.Command) {
	if c.Hidden {
		return
	}
	s.add("command %s", c.CommandPath())
	c.LocalFlags().VisitAll(func(f *pflag.Flag) {
		s.add("command %s --%s %s", c.CommandPath(), f.Name, f.Value.Type())
		if f.Shorthand != "" {
			s.add("command %s -%s = --%s", c.CommandPath(), f.Shorthand, f.Name)
		}
	})
	for _, sub := range c.Commands() {
		s.addCommand(sub)
	}
}

func (s surface) addPackages(t *testing.T, dir string, patterns ...string) {
	list := exec.Command("go", append([]string{"list", "-C", dir, "-export", "-f={{.ImportPath}} {{.Export}}"}, patterns...)...)
	list.Stderr = t.Output()
	out, err := list.Output()
	rig.Check(t, err)
	exports := map[string]string{}
	for line := range strings.Lines(string(out)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		exports[path] = file
	}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	for path := range exports {
		p, err := compiled.Import(path)
		rig.Check(t, err)
		for _, name := range p.Scope().Names() {
			if o := p.Scope().Lookup(name); o.Exported() {
				s.addObject(p.Name()+"."+name, o)
			}
		}
	}
}

func (s surface) addObject(name string, o types.Object) {
	switch o := o.(type) {
	case *types.Const:
		s.add("%s const %s = %s", name, describe(o.Type()), o.Val())
	case *types.Var:
		s.add("%s var %s", name, describe(o.Type()))
	case *types.Func:
		s.add("%s %s", name, describe(o.Type()))
	case *types.TypeName:
		s.addType(name, types.Unalias(o.Type()))
	}
}

func (s surface) addType(name string, t types.Type) {
	header := name + " type"
	if named, ok := t.(*types.Named); ok {
		header += typeParameters(named.TypeParams())
	}
	switch u := t.Underlying().(type) {
	case *types.Struct:
		s.add("%s struct", header)
		for f := range u.Fields() {
			if f.Exported() {
				s.add("%s.%s field %s", name, f.Name(), describe(f.Type()))
			}
		}
	case *types.Interface:
		// Another method breaks whoever implements the interface, if anyone can.
		if slices.ContainsFunc(slices.Collect(u.Methods()), func(m *types.Func) bool { return !m.Exported() }) {
			s.add("%s interface, sealed", header)
		} else {
			s.add("%s interface of %d methods", header, u.NumMethods())
		}
	default:
		s.add("%s %s", header, describe(u))
	}
	onValue := types.NewMethodSet(t)
	for _, set := range []*types.MethodSet{onValue, types.NewMethodSet(types.NewPointer(t))} {
		for m := range set.Methods() {
			if o := m.Obj(); o.Exported() && onValue.Lookup(o.Pkg(), o.Name()) != nil {
				s.add("%s.%s method %s", name, o.Name(), describe(m.Type()))
			} else if o.Exported() {
				s.add("%s.%s pointer method %s", name, o.Name(), describe(m.Type()))
			}
		}
	}
}

// describe leaves out the names of a function's parameters, which callers do not see.
func describe(t types.Type) string {
	sig, ok := t.(*types.Signature)
	if !ok {
		return types.TypeString(t, (*types.Package).Name)
	}
	list := func(tuple *types.Tuple, variadic bool) string {
		var each []string
		for v := range tuple.Variables() {
			each = append(each, describe(v.Type()))
		}
		if last := len(each) - 1; variadic {
			each[last] = "..." + strings.TrimPrefix(each[last], "[]")
		}
		return "(" + strings.Join(each, ", ") + ")"
	}
	text := "func" + typeParameters(sig.TypeParams()) + list(sig.Params(), sig.Variadic())
	if sig.Results().Len() > 0 {
		text += " " + list(sig.Results(), false)
	}
	return text
}

func typeParameters(list *types.TypeParamList) string {
	if list.Len() == 0 {
		return ""
	}
	var each []string
	for p := range list.TypeParams() {
		each = append(each, p.Obj().Name()+" "+describe(p.Constraint()))
	}
	return "[" + strings.Join(each, ", ") + "]"
}

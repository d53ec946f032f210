package command_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/goproxytest"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gmp/gmp/internal/verify/rig"
)

// noDebugInfo saves time that nothing here has a use for. With all=, the standard
// library would be compiled again.
const noDebugInfo = "GOFLAGS=-ldflags=-w -gcflags=-dwarf=false"

func TestTranslation(t *testing.T) {
	if testing.Short() && slices.Contains(rig.BuildFlags(), "-race=true") {
		t.Skip("only the command would have the race detector, and not the programs that it builds")
	}
	t.Parallel()
	compileRuntime(t)
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	rig.Check(t, err)
	dir := filepath.Join("testdata", "translate")
	proxy := goproxytest.NewTestServer(t, filepath.Join(dir, "proxy"), "127.0.0.1:0")
	root, err := filepath.Abs(filepath.Join("..", ".."))
	rig.Check(t, err)
	scripts := scriptsIn(dir, "GMPROOT="+root, "GOCACHE="+strings.TrimSpace(string(cache)),
		"GOPROXY=off", "GOSUMDB=off", "GOTOOLCHAIN=local", noDebugInfo, "PROXY="+proxy.URL)
	scripts.Cmds = map[string]func(*testscript.TestScript, bool, []string){"capture": capture, "windows": windows}
	testscript.Run(t, scripts)
}

// compileRuntime leaves the runtime of translated programs in the build cache, which the
// scripts share. Otherwise all that start together would compile it.
func compileRuntime(t *testing.T) {
	build := exec.Command("gmp", "build", "-o", os.DevNull, "./testdata/spawn")
	build.Env = append(os.Environ(), noDebugInfo)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

// capture NAME PATTERN sets a variable to the first group of a match in stdout.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("no match for %s", args[1])
	}
	ts.Setenv(args[0], match[1])
}

// windows FILE gives a file a byte-order mark and CRLF.
func windows(ts *testscript.TestScript, _ bool, args []string) {
	text := "\uFEFF" + strings.ReplaceAll(ts.ReadFile(args[0]), "\n", "\r\n")
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o666))
}

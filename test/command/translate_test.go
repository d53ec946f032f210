package command_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/goproxytest"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gmp/gmp/internal/verify/rig"
)

// The scripts share the build cache, so that the runtime is compiled once.
func TestTranslation(t *testing.T) {
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	rig.Check(t, err)
	dir := filepath.Join("testdata", "translate")
	proxy := goproxytest.NewTestServer(t, filepath.Join(dir, "proxy"), "127.0.0.1:0")
	scripts := scriptsIn(dir, "GOCACHE="+strings.TrimSpace(string(cache)),
		"GOPROXY=off", "GOSUMDB=off", "GOTOOLCHAIN=local", "GOFLAGS=-ldflags=-w", "PROXY="+proxy.URL)
	scripts.Cmds = map[string]func(*testscript.TestScript, bool, []string){"capture": capture, "windows": windows}
	testscript.Run(t, scripts)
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

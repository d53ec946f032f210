package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/goproxytest"
	"github.com/rogpeppe/go-internal/testscript"
)

// The scripts share the build cache, so that the runtime is compiled once.
func TestTranslation(t *testing.T) {
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Skip("needs the go command:", err)
	}
	proxy := goproxytest.NewTestServer(t, filepath.Join("testdata", "translate", "proxy"), "127.0.0.1:0")
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "translate"),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "GOCACHE="+strings.TrimSpace(string(cache)), "GOPATH="+filepath.Join(env.WorkDir, ".gopath"),
				"GOPROXY=off", "GOSUMDB=off", "GOTOOLCHAIN=local", "GOFLAGS=-ldflags=-w", "PROXY="+proxy.URL,
				"GMPENGINE="+os.Getenv("GMPENGINE"), "GORACE=atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// capture NAME PATTERN sets a variable to the first group of a match in stdout.
			"capture": func(ts *testscript.TestScript, _ bool, args []string) {
				match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
				if match == nil {
					ts.Fatalf("no match for %s", args[1])
				}
				ts.Setenv(args[0], match[1])
			},
			// windows FILE gives a file a byte-order mark and CRLF.
			"windows": func(ts *testscript.TestScript, _ bool, args []string) {
				text := "\uFEFF" + strings.ReplaceAll(ts.ReadFile(args[0]), "\n", "\r\n")
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o666))
			},
		},
	})
}

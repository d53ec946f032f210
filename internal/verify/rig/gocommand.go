package rig

import (
	"flag"
	"os/exec"
	"runtime/debug"
	"testing"
)

// NeedGo skips the test if there is no go command.
func NeedGo(t testing.TB) {
	t.Helper()
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("needs the go command")
	}
}

// BuildFlags returns the -race and -tags that this test was built with.
func BuildFlags() (flags []string) {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return nil
	}
	for _, setting := range info.Settings {
		if setting.Key == "-race" || setting.Key == "-tags" {
			flags = append(flags, setting.Key+"="+setting.Value)
		}
	}
	return flags
}

// NeverCache is for the TestMain of a package whose results depend on what a child
// process reads, which go test cannot see. It caches no run that leaves no log of its inputs.
func NeverCache() {
	flag.Parse()
	if err := flag.Set("test.testlogfile", ""); err != nil {
		panic(err)
	}
}

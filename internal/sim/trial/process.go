package trial

import (
	"os"
	"path/filepath"
	"testing"
)

// These are methods of testing.T, for a t whose cleanups belong to one schedule.

// TempDir makes a directory in parent or, if that is empty, in the usual place.
func TempDir(t testing.TB, parent string) string {
	dir, err := os.MkdirTemp(parent, "gmptest")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	return dir
}

// Setenv sets a variable until t's cleanups run.
func Setenv(t testing.TB, key, value string) {
	old, wasSet := os.LookupEnv(key)
	must(t, os.Setenv(key, value))
	t.Cleanup(func() {
		if wasSet {
			must(t, os.Setenv(key, old))
		} else {
			must(t, os.Unsetenv(key))
		}
	})
}

// Chdir changes directory, and PWD, until t's cleanups run.
func Chdir(t testing.TB, dir string) {
	old, err := os.Getwd()
	must(t, err)
	must(t, os.Chdir(dir))
	t.Cleanup(func() { must(t, os.Chdir(old)) })
	if !filepath.IsAbs(dir) {
		dir, err = os.Getwd()
		must(t, err)
	}
	Setenv(t, "PWD", dir)
}

func must(t testing.TB, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

package tb

import (
	"os"
	"path/filepath"
)

// These change the process, until the cleanups run.

func (c *Common) TempDir() string {
	dir, err := os.MkdirTemp(c.host().TempRoot(), "gmptest")
	c.must(err)
	c.Cleanup(func() { c.must(os.RemoveAll(dir)) })
	return dir
}

func (c *Common) Setenv(key, value string) {
	old, wasSet := os.LookupEnv(key)
	c.must(os.Setenv(key, value))
	c.Cleanup(func() {
		if wasSet {
			c.must(os.Setenv(key, old))
		} else {
			c.must(os.Unsetenv(key))
		}
	})
}

func (c *Common) Chdir(dir string) {
	old, err := os.Getwd()
	c.must(err)
	c.must(os.Chdir(dir))
	c.Cleanup(func() { c.must(os.Chdir(old)) })
	if !filepath.IsAbs(dir) {
		dir, err = os.Getwd()
		c.must(err)
	}
	c.Setenv("PWD", dir)
}

func (c *Common) must(err error) {
	if err != nil {
		c.Fatal(err)
	}
}

// Package tb is the stand-in for testing.T, for a test that runs many times and whose
// logs, failures and cleanups belong to one run. gmptest.T and the T of translated tests
// each hold a Common, and give it a Host for what differs between them.
//
// Translated tests see every exported method of Common, so it has only those of
// testing.TB. What its holder needs besides is a function.
package tb

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync"
)

// Common has the methods of testing.TB that both stand-ins share. Any task or goroutine
// may call them. The zero value only remembers whether it has failed or been skipped.
type Common struct {
	given  Host
	zero   zeroHost // if none was given
	parent *Common

	mu       sync.Mutex // never held at a scheduling point
	helpers  []string   // a subtest uses those of its top-level test
	cleanups []func()
	ctx      context.Context
	cancel   context.CancelFunc
	returned bool // the cleanups have begun
}

// Init gives c its host and, if it is a subtest's, its parent.
func Init(c *Common, host Host, parent *Common) { c.given, c.parent = host, parent }

func (c *Common) host() Host {
	if c.given == nil {
		return &c.zero
	}
	return c.given
}

func (c *Common) log(text string) { c.host().Log(Site(c) + ": " + strings.TrimSuffix(text, "\n")) }

func (c *Common) Log(args ...any)                 { c.log(fmt.Sprintln(args...)) }
func (c *Common) Logf(format string, args ...any) { c.log(fmt.Sprintf(format, args...)) }
func (c *Common) Output() io.Writer               { return c.host() }

func (c *Common) Error(args ...any)                 { c.Log(args...); c.Fail() }
func (c *Common) Errorf(format string, args ...any) { c.Logf(format, args...); c.Fail() }
func (c *Common) Fatal(args ...any)                 { c.Log(args...); c.FailNow() }
func (c *Common) Fatalf(format string, args ...any) { c.Logf(format, args...); c.FailNow() }
func (c *Common) Skip(args ...any)                  { c.Log(args...); c.SkipNow() }
func (c *Common) Skipf(format string, args ...any)  { c.Logf(format, args...); c.SkipNow() }

func (c *Common) Failed() bool  { return c.host().Failed() }
func (c *Common) Skipped() bool { return c.host().Skipped() }

func (c *Common) Fail() {
	site := Site(c)
	for test := c; test != nil; test = test.parent {
		test.host().Fail(site)
	}
}

func (c *Common) FailNow() {
	c.Fail()
	c.host().Abort()
	runtime.Goexit()
}

func (c *Common) SkipNow() {
	c.host().Skip()
	runtime.Goexit()
}

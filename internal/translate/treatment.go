package translate

import (
	"slices"
	"strings"
)

// A unit is a package that is being compiled.
type unit struct {
	path     string
	standard bool
}

// A family is packages by import path. Each stands for those below it too.
type family []string

func (f family) has(path string) bool {
	return slices.ContainsFunc(f, func(root string) bool { return path == root || strings.HasPrefix(path, root+"/") })
}

// alsoNative are the standard packages that stay native besides those that the runtime
// imports: they work with Go's own runtime, or are audited as they are.
var alsoNative = family{
	"runtime", "plugin", "unique", "weak", "testing/internal", "crypto/internal",
	"internal/coverage", "internal/fuzz", "internal/runtime", "internal/synctest", "internal/syscall",
}

// unchecked are the standard packages whose loops do not give way. Go's runtime calls them, or they
// run while it has pinned the goroutine, or they hold locks that everyone wants and are brief.
var unchecked = family{
	"runtime", "internal", "sync", "syscall", "unique", "weak", "iter", "math/bits",
	"context", "os", "reflect", "testing", "time", "crypto/internal/entropy", "crypto/internal/sysrand",
}

// isNative reports whether the package with this import path keeps Go's own goroutines,
// channels and locks. Outside the standard library, only gmp's do. Package testing is translated only to explore.
func (p *plan) isNative(path string) bool {
	_, imported := p.Runtime[path]
	return p.Runtime == nil || imported || alsoNative.has(path) || isShipped(path) || p.Mode != explored && (family{"testing"}).has(path)
}

func (u unit) givesWay() bool { return !u.standard || !unchecked.has(u.path) }

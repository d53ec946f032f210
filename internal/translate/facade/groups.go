package facade

import (
	"runtime"
	"strings"
	"sync"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/translate/grouping"
)

// groupRules is set by the linker, from --group.
var groupRules string

// A placement is a rule, and its group.
type placement struct {
	grouping.Rule
	group *gmp.Group
}

var placements = sync.OnceValue(func() (all []placement) {
	rules, err := grouping.Split(groupRules)
	exitOn(err)
	groups := map[string]*gmp.Group{}
	for _, r := range rules {
		if groups[r.Name] == nil {
			groups[r.Name], err = scheduler().NewGroup(gmp.GroupConfig{Name: r.Name, Weight: r.Weight, MaxCPU: r.CPU})
			exitOn(err)
		}
		all = append(all, placement{r, groups[r.Name]})
	}
	return all
})

// groupsBySite remembers, for the address of a call, the group that its package's goroutines go in, or nil.
var groupsBySite sync.Map

// groupForCaller is for the function that starts a goroutine for its caller.
func groupForCaller() *gmp.Group {
	var site [1]uintptr
	runtime.Callers(3, site[:])
	if g, known := groupsBySite.Load(site[0]); known {
		return g.(*gmp.Group)
	}
	frame, _ := runtime.CallersFrames(site[:]).Next()
	var found *gmp.Group
	for _, p := range placements() {
		if found == nil && p.Packages.MatchString(packageOf(frame.Function)) {
			found = p.group
		}
	}
	groupsBySite.Store(site[0], found)
	return found
}

// packageOf undoes the linker's escaping of dots in the last element.
func packageOf(function string) string {
	function, _, _ = strings.Cut(function, "[")
	dir := strings.LastIndex(function, "/") + 1
	name, _, _ := strings.Cut(function[dir:], ".")
	return function[:dir] + strings.ReplaceAll(name, "%2e", ".")
}

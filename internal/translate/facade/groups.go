package facade

import (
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

// groupsByPackage remembers what groupFor has found.
var groupsByPackage sync.Map

// groupFor returns the group of the goroutines that the package starts, or nil.
func groupFor(pkg string) *gmp.Group {
	if groupRules == "" {
		return nil
	}
	if g, known := groupsByPackage.Load(pkg); known {
		return g.(*gmp.Group)
	}
	var found *gmp.Group
	for _, p := range placements() {
		if found == nil && p.Packages.MatchString(pkg) {
			found = p.group
		}
	}
	groupsByPackage.Store(pkg, found)
	return found
}

package scenario

import (
	"os"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/gmp/gmp"
)

func TestOnlyTheDefaultProcsFollowsGOMAXPROCS(t *testing.T) {
	t.Setenv("GMPMAXPROCS", "")
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	following, configured, set := newRuntime(t, gmp.Config{}), newRuntime(t, gmp.Config{Procs: 1}), newRuntime(t, gmp.Config{})
	limited := newRuntime(t, gmp.Config{MaxMachines: 2})
	set.SetProcs(1)
	runtime.GOMAXPROCS(3)
	run(t, following, func() { // with nobody asking for Stats
		var begun atomic.Int32
		gmp.For(0, 3, func(int) {
			begun.Add(1)
			busyUntil(t, func() bool { return begun.Load() == 3 })
		})
	})
	expectEqual(t, "the default Procs", following.Stats().Procs, 3)
	expectEqual(t, "Procs under MaxMachines", limited.Stats().Procs, 2)
	expectEqual(t, "Config.Procs", configured.Stats().Procs, 1)
	expectEqual(t, "Procs after SetProcs", set.Stats().Procs, 1)
	runtime.GOMAXPROCS(2)
	expectEqual(t, "the default Procs of an idle runtime", following.Stats().Procs, 2)
}

func TestManyProcessorsShareAFewDescriptors(t *testing.T) {
	open := func() int {
		all, err := os.ReadDir("/proc/self/fd")
		if err != nil {
			t.Skip("needs /proc")
		}
		return len(all)
	}
	const procs = 32
	before := open()
	rt := newRuntime(t, gmp.Config{Procs: procs})
	var begun atomic.Int32
	run(t, rt, func() {
		gmp.For(0, procs, func(int) {
			for begun.Add(1); begun.Load() < procs; {
				gmp.Checkpoint()
			}
		})
	})
	if opened := open() - before; opened > 16 {
		t.Errorf("%d processors opened %d descriptors", procs, opened)
	}
}

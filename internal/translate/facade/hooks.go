package facade

import (
	"runtime"
	"strings"
	"sync"
	_ "unsafe" // for linkname

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/engine"
	"github.com/gmp/gmp/internal/wait"
)

// Native packages cannot import this one, so they declare variables of the same link names.
// See translate/hooks.go.

//go:linkname due gmp.due
var due uint32

//go:linkname giveWayHook gmp.giveWay
var giveWayHook func()

//go:linkname blockHook gmp.block
var blockHook func(inKernel bool) bool

//go:linkname unblockHook gmp.unblock
var unblockHook func()

func init() {
	for pkg := range strings.FieldsSeq(nativePackages) {
		nativeSet[pkg] = true
	}
	giveWayHook, blockHook, unblockHook = giveWay, block, unblock
	inTaskHook, wait.Adopt = inTask, adopt
	installPollHooks()
	sched.WholeProgram(&due, keepPulse)
	if staged {
		installStagedHooks()
	}
	beginTests()
}

// giveWay is what a check calls while due is set.
func giveWay() {
	if t := sched.Due(); t != nil && !calledByScheduler(t) {
		t.PointNow()
	}
}

// block comes before a native wait. If it hands off the caller's processor, unblock must follow.
func block(inKernel bool) (handedOff bool) {
	t := sched.Current()
	if staged && inKernel && Worker.OnStage() && Worker.InRealTime() {
		stepAside(sched.OpBlock)
		return true
	}
	return t.CanHandOff(inKernel) && !calledByScheduler(t) && t.TryHandOff()
}

func unblock() {
	if !staged || !rejoin() {
		sched.Enter(sched.OpBlock, nil)
	}
}

// aside has the way back of each actor that has stepped aside, by its goroutine.
var aside sync.Map

func stepAside(op sched.Op) { aside.Store(engine.GoroutineID(), stageState.stage.StepAside(op)) }

func rejoin() (wasAside bool) {
	back, wasAside := aside.LoadAndDelete(engine.GoroutineID())
	if wasAside {
		back.(func())()
	}
	return wasAside
}

// ownModule begins the path of each of gmp's packages.
const ownModule = "github.com/gmp/gmp"

// nativePackages is set by the linker: gmp's own and all that they import, between spaces.
var nativePackages string

// calledByScheduler reports whether the hook that calls it was reached from gmp's own code, by way of
// nothing but the standard packages that that uses. It may hold a spin lock, or be in the middle of a switch.
func calledByScheduler(t *sched.Task) bool {
	t.InHook = true
	defer func() { t.InHook = false }()
	const hookFrames = 3 // Callers, this and the hook
	var pcs [16]uintptr
	for skip := hookFrames; skip < maxLibraryDepth; skip += len(pcs) {
		for _, pc := range pcs[:runtime.Callers(skip, pcs[:])] {
			switch callerAt(pc) {
			case theScheduler:
				return true
			case theProgram:
				return false
			}
		}
	}
	return false
}

// maxLibraryDepth is deeper than any call that gmp makes with a lock held.
const maxLibraryDepth = 48

type caller uint8

const (
	aLibrary caller = iota
	theScheduler
	theProgram
)

func callerAt(pc uintptr) caller {
	name := runtime.FuncForPC(pc - 1).Name()
	pkg := packageOf(name)
	switch function := strings.TrimPrefix(name, pkg); {
	case !nativeSet[pkg] || function == ".(*Task).Serve":
		return theProgram
	case !strings.HasPrefix(pkg, ownModule) || function == ".pollWait" || function == ".OsPipe" || function == ".CountedLoop" || function == ".countLoop":
		return aLibrary
	}
	return theScheduler
}

// packageOf undoes the linker's escaping of dots in the last element.
func packageOf(function string) string {
	function, _, _ = strings.Cut(function, "[")
	dir := strings.LastIndex(function, "/") + 1
	name, _, _ := strings.Cut(function[dir:], ".")
	return function[:dir] + strings.ReplaceAll(name, "%2e", ".")
}

var nativeSet = map[string]bool{}

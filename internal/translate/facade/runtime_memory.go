package facade

import (
	"cmp"
	"reflect"
	"runtime"
	"runtime/metrics"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/race"
	"github.com/gmp/gmp/internal/sim/trial"
)

// Go calls finalizers when it likes, on goroutines of its own. In a test they are put off, and become
// tasks when the program next calls runtime.GC, or else offstage, now and then.

type finalizer struct {
	number uint64
	run    *trial.Run // in which it was set
	call   func()
}

var finalizers struct {
	set atomic.Uint64
	sync.Mutex
	due []finalizer
}

// putOff returns what to give a call to, once Go has made it due.
func putOff() func(call func()) {
	f := finalizer{number: finalizers.set.Add(1)}
	if currentStage() != nil {
		f.run = Worker.Run()
	}
	return func(call func()) {
		finalizers.Lock()
		defer finalizers.Unlock()
		finalizers.due = append(finalizers.due, finalizer{f.number, f.run, call})
	}
}

// takeFinalizers returns a function that calls those that are due and chosen, in the order in which they were set, or nil.
func takeFinalizers(chosen func(finalizer) bool) func() {
	finalizers.Lock()
	defer finalizers.Unlock()
	var taken []finalizer
	finalizers.due = slices.DeleteFunc(finalizers.due, func(f finalizer) bool {
		if chosen(f) {
			taken = append(taken, f)
		}
		return chosen(f)
	})
	if taken == nil {
		return nil
	}
	slices.SortFunc(taken, func(a, b finalizer) int { return cmp.Compare(a.number, b.number) })
	return func() {
		stageState.stage.FollowAll()
		for i, f := range taken {
			taken[i] = finalizer{}
			f.call()
		}
	}
}

func startFinalizers() {
	if call := takeFinalizers(func(finalizer) bool { return true }); call != nil {
		stageState.stage.AddOffstage(call)
	}
}

// RuntimeSetFinalizer is runtime.SetFinalizer.
func RuntimeSetFinalizer(obj, finalizer any) {
	f := reflect.ValueOf(finalizer)
	if Worker != nil && f.Kind() == reflect.Func && !f.IsNil() && f.Type().NumIn() == 1 && !f.Type().IsVariadic() {
		due := putOff()
		finalizer = reflect.MakeFunc(reflect.FuncOf([]reflect.Type{f.Type().In(0)}, nil, false), func(args []reflect.Value) []reflect.Value {
			args = slices.Clone(args)
			due(func() { f.Call(args) })
			return nil
		}).Interface()
	}
	runtime.SetFinalizer(obj, finalizer)
}

// RuntimeAddCleanup is runtime.AddCleanup.
func RuntimeAddCleanup[T, S any](ptr *T, cleanup func(S), arg S) runtime.Cleanup {
	if Worker == nil {
		return runtime.AddCleanup(ptr, cleanup, arg)
	}
	due := putOff()
	return runtime.AddCleanup(ptr, func(arg S) { due(func() { cleanup(arg) }) }, arg)
}

// RuntimeGC is runtime.GC.
func RuntimeGC() {
	s := currentStage()
	if s == nil {
		runtime.GC()
		return
	}
	sched.Enter(sched.OpCheckpoint, nil)
	defer race.Leave(race.Enter())
	Worker.Collect()
	eachTable(func(t weakTable) { t.loosen() })
	forgetPools()
	clear(mapWrites[:])
	runtime.GC()
	eachTable(func(t weakTable) { t.sweep() })
	awaitFinalizers()
	if call := takeFinalizers(func(f finalizer) bool { return f.run == Worker.Run() }); call != nil {
		spawn(sched.Current(), func() {
			s.Current().Hidden = true
			call()
		})
	}
	startFinalizers()
}

type weakTable interface {
	loosen()
	sweep()
}

func eachTable(f func(weakTable)) {
	stageState.Lock()
	defer stageState.Unlock()
	f(&stageState.channels)
	f(&stageState.ranks)
	f(&stageState.iterations)
}

// awaitFinalizers returns once Go has called those that it has queued, unless a native one is slow.
func awaitFinalizers() {
	samples := []metrics.Sample{
		{Name: "/gc/finalizers/queued:finalizers"}, {Name: "/gc/finalizers/executed:finalizers"},
		{Name: "/gc/cleanups/queued:cleanups"}, {Name: "/gc/cleanups/executed:cleanups"},
	}
	for giveUp := time.Now().Add(time.Second); time.Now().Before(giveUp); runtime.Gosched() {
		metrics.Read(samples)
		if samples[1].Value.Uint64() >= samples[0].Value.Uint64() && samples[3].Value.Uint64() >= samples[2].Value.Uint64() {
			return
		}
	}
}

// RuntimeReadMemStats is runtime.ReadMemStats.
func RuntimeReadMemStats(m *runtime.MemStats) {
	Worker.Distort("it measures memory, which translation changes")
	runtime.ReadMemStats(m)
}

// MetricsRead is Read of runtime/metrics.
func MetricsRead(m []metrics.Sample) {
	Worker.Distort("it reads the metrics of Go's runtime, which translation changes")
	metrics.Read(m)
}

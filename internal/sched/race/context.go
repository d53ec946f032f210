package race

import "reflect"

// The detector knows a goroutine by a context, which has its vector clock. When tests are explored, each task has
// a fresh one, and the scheduler has one more, in which it does its own work whichever goroutine it is on. So a switch
// orders no task after another. gmp's code is then compiled without instrumentation (translate/race.go), and the
// facade adds the edges that Go's own primitives have.

// A Context is one of the detector's. Zero is none.
type Context uintptr

// Runtime is what that takes of Go's runtime.
type Runtime struct {
	Current  func() uintptr
	Set      func(uintptr)
	Start    func(pc uintptr) uintptr // as a go statement would
	NewStack func()                   // forgets what has been done to the caller's
	End      func(uintptr)
}

var (
	hooks     Runtime
	scheduler Context
	running   Context // that of the task whose step it is
)

// SchedulerName is in every report of an access that the scheduler has made.
const SchedulerName = "race.schedulerContext"

//go:noinline
func schedulerContext() {}

// UseContexts makes the caller, for good, the scheduler.
func UseContexts(r Runtime) {
	hooks = r
	scheduler = Context(r.Start(reflect.ValueOf(schedulerContext).Pointer() + 1))
	r.Set(uintptr(scheduler))
}

// HasContexts reports whether UseContexts has been called.
func HasContexts() bool { return Enabled && scheduler != 0 }

// SetRunning says whose step it is, if anyone's.
func SetRunning(c Context) { running = c }

// Current returns the caller's context.
func Current() Context { return Context(hooks.Current()) }

// Become gives the caller another context, and returns what Leave needs.
func Become(c Context) (was Context) {
	was = Current()
	hooks.Set(uintptr(c))
	return was
}

// AsScheduler is Become for the scheduler's.
func AsScheduler() (was Context) { return Become(scheduler) }

// Enter is AsScheduler if the caller is the running task. Anyone may call it, at any time.
func Enter() (was Context) {
	if !HasContexts() || Current() != running {
		return 0
	}
	return AsScheduler()
}

// AsTask undoes Enter, for as long as the caller runs the program's code or makes something for it.
func AsTask() (was Context) {
	if !HasContexts() || running == 0 || Current() != scheduler {
		return 0
	}
	return Become(running)
}

// Leave undoes any of those.
func Leave(was Context) {
	if was != 0 {
		hooks.Set(uintptr(was))
	}
}

// Start returns the context of a task that the running one, or else the scheduler, starts at pc.
func Start(pc uintptr) Context {
	defer Leave(AsTask())
	return Context(hooks.Start(pc))
}

// Begin gives the caller, which is about to be a new task, its context.
func Begin(c Context) {
	Become(c)
	hooks.NewStack()
}

// End frees a context.
func End(c Context) { hooks.End(uintptr(c)) }

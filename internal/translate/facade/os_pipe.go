package facade

import (
	"os"
	"slices"
	_ "unsafe" // for linkname

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/race"
	"github.com/gmp/gmp/internal/sched/timers"
	"github.com/gmp/gmp/internal/sim/stage"
	"github.com/gmp/gmp/internal/socket"
)

// On a stage, a pipe whose two ends are used only through package os is no part of the outside. The kernel keeps
// its bytes, and only a step at one end can let the other go on. So that step wakes whoever waits there, to try again.

type pipeEnd struct {
	peer     *pipeEnd
	object   *sched.Object
	handle   handle
	fd       int
	waiters  []*stage.Actor
	deadline int64
	reads    bool
	closing  bool
}

var pipes = struct {
	opening  bool
	opened   *pipeEnd // the first end, while OsPipe waits for the second
	byHandle map[handle]*pipeEnd
}{byHandle: map[handle]*pipeEnd{}}

// OsPipe is os.Pipe.
func OsPipe() (r, w *os.File, err error) {
	if s := currentStage(); s != nil {
		pipes.opening, pipes.opened = true, nil
		defer func() { pipes.opening = false }()
	}
	return os.Pipe()
}

// notePipe follows the opening of any descriptor on the stage.
func notePipe(fd int, h handle) {
	defer race.Leave(race.Enter())
	if !pipes.opening {
		return
	}
	end := &pipeEnd{object: new(sched.Object), handle: h, fd: fd, reads: pipes.opened == nil, deadline: timers.Never}
	if first := pipes.opened; first != nil {
		end.peer, end.object, first.peer = first, first.object, end
	}
	pipes.opened, pipes.byHandle[h] = end, end
}

// pipeOf returns nil unless the caller is on the stage, and h is the end of such a pipe.
func pipeOf(h handle) *pipeEnd {
	defer race.Leave(race.Enter())
	if currentStage() == nil {
		return nil
	}
	return pipes.byHandle[h]
}

func (e *pipeEnd) wake() {
	if e != nil {
		for _, a := range e.waiters {
			stageState.stage.Wake(a)
		}
	}
}

// ready comes before each system call.
func (e *pipeEnd) ready() int {
	switch {
	case e.closing:
		return pollClosing
	case stageState.stage.OuterNow() >= e.deadline:
		return pollTimedOut
	}
	e.peer.wake()
	return pollReady
}

func (e *pipeEnd) wait(op sched.Op) int {
	defer race.Leave(race.Enter())
	s := stageState.stage
	if !e.closing {
		self := s.Current()
		e.waiters = append(e.waiters, self)
		s.AwaitOuter(op, e.object, e.deadline)
		e.waiters = slices.DeleteFunc(e.waiters, func(a *stage.Actor) bool { return a == self })
	}
	return e.ready()
}

func (e *pipeEnd) setDeadline(side socket.Side, when int64) {
	if e.reads == (side == socket.Reading) {
		e.deadline = when
		e.wake()
	}
}

func (e *pipeEnd) close() {
	defer race.Leave(race.Enter())
	delete(pipes.byHandle, e.handle)
	e.peer.wake()
}

//go:linkname exposeHook gmp.expose
var exposeHook func(fd int)

// expose is called when the program gets hold of a descriptor, which it may then use by itself or give to a subprocess.
func expose(fd int) {
	defer race.Leave(race.Enter())
	if currentStage() == nil {
		return
	}
	for _, e := range pipes.byHandle {
		if e.fd == fd {
			for _, end := range []*pipeEnd{e, e.peer} {
				if end != nil && pipes.byHandle[end.handle] == end {
					delete(pipes.byHandle, end.handle)
					end.wake()
				}
			}
			return
		}
	}
}

package sched

import (
	"fmt"
	"slices"

	"github.com/gmp/gmp/internal/sched/atomics"
	"github.com/gmp/gmp/internal/sched/engine"
)

// A stackPool holds the idle stacks that no processor keeps.
type stackPool struct {
	mu     sharedLock
	idle   []*Task // most recently used last
	unused int     // how many at the front have not been needed since the last trim
	spent  []*Task // unusable, after a panic or Goexit

	idleCount  atomics.Word  // len(idle), for those who do not hold mu
	spentCount atomics.Word  // len(spent), likewise
	live       atomics.Int64 // every stack, in use or not
}

// stackFor returns the stack to switch to in order to run e, or nil if that
// needs waiting or a new stack. The caller holds p.mu.
func (p *processor) stackFor(e entry) *Task {
	if t := e.task; t != nil {
		if t.stack.Asleep() {
			return t
		}
		return nil
	}
	return p.takeStack()
}

func (p *processor) takeStack() *Task {
	if pool := &p.rt.stacks; len(p.stacks) == 0 && pool.idleCount.Load() > 0 {
		p.stacks = pool.take(p.stacks, localStacks/2)
	}
	last := len(p.stacks) - 1
	if last < 0 || !p.stacks[last].stack.Asleep() {
		return nil
	}
	t := p.stacks[last]
	p.stacks[last], p.stacks = nil, p.stacks[:last]
	return t
}

// keepStack needs p.mu.
func (p *processor) keepStack(t *Task) {
	if len(p.stacks) >= localStacks {
		p.shedStacks(localStacks / 2)
	}
	p.stacks = append(p.stacks, t)
}

func (p *processor) shedStacks(n int) {
	p.rt.stacks.put(p.stacks[:n])
	p.stacks = slices.Delete(p.stacks, 0, n)
}

// addStack makes a stack. Only a base does, because it takes enough depth to
// double the size of a task's stack.
func (p *processor) addStack() {
	rt := p.rt
	live := int(rt.stacks.live.Add(1))
	if rt.kind == engine.Thread {
		if live > rt.cfg.MaxMachines {
			panic(fmt.Sprintf("gmp: the kernel-threads policy needs a thread for each of %d live tasks, "+
				"but MaxMachines is %d", live, rt.cfg.MaxMachines))
		}
		rt.keepClearOfThreadLimit(live)
	}
	t := &Task{rt: rt}
	atomics.Made(t)
	t.stack.Start(rt.kind, t)
	p.mu.Lock()
	p.keepStack(t)
	p.mu.Unlock()
}

func (s *stackPool) unlock() {
	s.unused = min(s.unused, len(s.idle))
	s.idleCount.Publish(int32(len(s.idle)))
	s.spentCount.Publish(int32(len(s.spent)))
	s.mu.Unlock()
}

func (s *stackPool) put(stacks []*Task) {
	s.mu.Lock()
	s.idle = append(s.idle, stacks...)
	s.unlock()
}

func (s *stackPool) take(into []*Task, n int) []*Task {
	s.mu.Lock()
	from := max(0, len(s.idle)-n)
	into = append(into, s.idle[from:]...)
	s.idle = slices.Delete(s.idle, from, len(s.idle))
	s.unlock()
	return into
}

func (s *stackPool) discard(t *Task) {
	s.mu.Lock()
	s.spent = append(s.spent, t)
	s.unlock()
}

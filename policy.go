package gmp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gmp/gmp/internal/sched"
)

// A Policy is a design of scheduler. All are the same scheduler with parts
// switched off. A program runs under any of them, but inherits its faults.
type Policy int

const (
	// DefaultPolicy is RunNext, tuned: a task's children run newest first, and
	// thieves leave alone work that is too small to be worth moving.
	DefaultPolicy Policy = iota
	// UserThreads is N:1. It has one processor whatever Procs says, and no
	// hand-off, so one blocking call stops every task.
	UserThreads
	// KernelThreads is 1:1. Each task has its own thread, and the program ends if
	// more than MaxMachines have started and not ended.
	KernelThreads
	// GlobalQueue is M:N as in Go 1.0: one queue under one lock.
	GlobalQueue
	// WorkStealing adds local queues and stealing, as Go 1.1 did.
	WorkStealing
	// RunNext adds the next slot, as Go 1.5 did.
	RunNext
)

var policies = []sched.Policy{
	DefaultPolicy: sched.DefaultPolicy,
	UserThreads:   sched.UserThreads,
	KernelThreads: sched.KernelThreads,
	GlobalQueue:   sched.GlobalQueue,
	WorkStealing:  sched.WorkStealing,
	RunNext:       sched.RunNext,
}

var policyNames = func() (all names[Policy]) {
	for _, p := range policies {
		all = append(all, p.Name)
	}
	return all
}()

// Policies returns every policy, from the oldest design to the default.
func Policies() []Policy {
	return []Policy{UserThreads, KernelThreads, GlobalQueue, WorkStealing, RunNext, DefaultPolicy}
}

// String returns the name that $GMPPOLICY takes, such as "work-stealing".
func (p Policy) String() string { return policyNames.of(p) }

// MarshalText returns the policy's name.
func (p Policy) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText sets p from its name.
func (p *Policy) UnmarshalText(name []byte) error { return policyNames.parse("policy", name, p) }

// A StealAmount is how much of its victim's queue a thief takes.
type StealAmount int

const (
	StealDefault  StealAmount = iota // currently StealHalfDown
	StealHalfDown                    // one of three, and one of one
	StealHalfUp                      // two of three, as in Go
	StealOne
)

var stealNames = names[StealAmount]{
	StealDefault:  "default",
	StealHalfDown: "half-down",
	StealHalfUp:   "half-up",
	StealOne:      "one",
}

var stealAmounts = []sched.StealAmount{
	StealDefault:  sched.StealHalfDown,
	StealHalfDown: sched.StealHalfDown,
	StealHalfUp:   sched.StealHalfUp,
	StealOne:      sched.StealOne,
}

// String returns a name such as "half-up".
func (s StealAmount) String() string { return stealNames.of(s) }

// MarshalText returns the amount's name.
func (s StealAmount) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText sets s from its name.
func (s *StealAmount) UnmarshalText(name []byte) error {
	return stealNames.parse("steal amount", name, s)
}

// names spells out an enumeration.
type names[E ~int] []string

func (n names[E]) String() string { return strings.Join(n, ", ") }

func (n names[E]) has(e E) bool { return e >= 0 && int(e) < len(n) }

func (n names[E]) of(e E) string {
	if !n.has(e) {
		return fmt.Sprintf("%T(%d)", e, int(e))
	}
	return n[e]
}

func (n names[E]) parse(what string, name []byte, e *E) error {
	i := slices.Index(n, string(name))
	if i < 0 {
		return fmt.Errorf("unknown %s %q: want one of %v", what, name, n)
	}
	*e = E(i)
	return nil
}

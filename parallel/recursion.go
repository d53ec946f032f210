package parallel

import (
	"math/bits"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/atomics"
)

// Recurse returns f(r, arg). Within f, [Recursion.Fork] and [Recursion.Join] make a
// recursive call that another processor may take over:
//
//	func fib(r *parallel.Recursion[int, int], n int) int {
//		if n < 2 {
//			return n
//		}
//		r.Fork(n - 2)
//		return fib(r, n-1) + r.Join()
//	}
//
// A fork only notes its argument, so it is worth making at every level.
func Recurse[A, R any](f func(r *Recursion[A, R], arg A) R, arg A) R {
	mustHave(f != nil, "Recurse")
	root := &fork[A, R]{f: f, arg: arg}
	t := sched.Enter(sched.OpJoin, nil)
	if t.Director() != nil {
		root.sharedTokens = new(exploredTokens)
	}
	if t != nil {
		root.call(t, func() {})
	} else {
		inTask(func(t *sched.Task) { root.call(t, func() {}) })
	}
	root.ending.Resume()
	return root.result
}

// A Recursion is the forks that one task has made and not yet joined. It may be used
// only by the calls that it was passed to. Each of them must join its forks before it
// returns, and so must not recover from a panic between a fork and its join.
type Recursion[A, R any] struct {
	// This is heartbeat scheduling. Each beat earns a token, and a token makes a task of the oldest
	// fork that is not one yet. That is likely the largest, and whatever its size the cost is small
	// beside the beat. A few tokens at the start let a handful of long calls spread at once.
	args     []A
	promoted int         // how many of them, from the oldest, are in tasks
	quota    sched.Quota // forks until the clock is read
	f        func(*Recursion[A, R], A) R
	slowJoin func(*Recursion[A, R], A) R
	slowFork func()

	task    *sched.Task
	tasks   []*fork[A, R]
	tokens  int
	granted int // the quota, when it was set
	readAt  int64
	earned  int64 // when the last token was

	sharedTokens *int // in place of tokens, under a director
}

// maxTokens bounds the tasks that one long call can earn.
const maxTokens = 1024

// Under a director time means nothing, and a schedule has only so many steps. So a whole recursion has
// exploredTokens for its first forks, and after those it passes a scheduling point every exploredQuota.
const exploredTokens, exploredQuota = 64, 1 << 14

// Fork begins a call of the function with arg. A Join must follow.
func (r *Recursion[A, R]) Fork(arg A) {
	r.args = append(r.args, arg)
	countDown(&r.quota, r.slowFork)
}

// countDown and join take what they call as arguments, because the compiler then thinks them
// cheap enough to inline.
func countDown(quota *sched.Quota, slow func()) {
	left := quota.Load() - 1
	if quota.Publish(left); left < 0 {
		slow()
	}
}

// Join returns the result of the latest fork that has not been joined. It makes the
// call itself, unless another processor has begun it.
func (r *Recursion[A, R]) Join() R { return r.join(r.f, len(r.args)-1) }

func (r *Recursion[A, R]) join(f func(*Recursion[A, R], A) R, last int) R {
	if last < r.promoted || r.quota.Load() <= 0 {
		f = r.slowJoin
	}
	arg := r.args[last]
	r.args = r.args[:last]
	return f(r, arg)
}

func (r *Recursion[A, R]) joinSlowly(arg A) R {
	if len(r.args) >= r.promoted {
		r.beat()
	} else if k := r.popTask(); !k.recall(r.task) {
		k.ending.Resume()
		return k.result
	}
	return r.f(r, arg)
}

func (r *Recursion[A, R]) popTask() *fork[A, R] {
	r.promoted--
	k := r.tasks[r.promoted]
	r.tasks[r.promoted], r.tasks = nil, r.tasks[:r.promoted]
	return k
}

func (r *Recursion[A, R]) beat() {
	switch {
	case r.task == nil:
		r.quota.Publish(1 << 30)
	case r.sharedTokens != nil:
		r.exploredBeat()
	default:
		r.timedBeat()
	}
}

func (r *Recursion[A, R]) exploredBeat() {
	r.task.Point(sched.OpCheckpoint)
	if r.spend(r.sharedTokens); *r.sharedTokens > 0 {
		r.quota.Publish(0)
	} else {
		r.quota.Publish(exploredQuota)
	}
}

func (r *Recursion[A, R]) timedBeat() {
	t := r.task
	now := t.Now()
	r.granted = resize(r.granted+1, now-r.readAt)
	t.Point(sched.OpCheckpoint)
	if beats := (now - r.earned) / beat; beats > 0 && width(t) > 1 {
		r.tokens, r.earned = int(min(int64(r.tokens)+beats, maxTokens)), now
	}
	r.spend(&r.tokens)
	if r.readAt = now; r.tokens > 0 { // for the very next fork
		r.granted = 0
	}
	r.quota.Publish(int32(r.granted))
}

// spend promotes the oldest forks, one for each token.
func (r *Recursion[A, R]) spend(tokens *int) {
	for ; *tokens > 0 && r.promoted < len(r.args); *tokens-- {
		k := &fork[A, R]{f: r.f, arg: r.args[r.promoted], sharedTokens: r.sharedTokens}
		k.ticket = r.task.Spawn(k.run)
		r.tasks = append(r.tasks, k)
		r.promoted++
	}
}

// A fork is a call that has been promoted, or the first of all.
type fork[A, R any] struct {
	f      func(*Recursion[A, R], A) R
	arg    A
	ticket sched.Ticket
	taken  atomics.Bool // by its task, or by the one that forked it
	ended  gmp.Chan[struct{}]
	result R
	ending ending

	sharedTokens *int
}

func (k *fork[A, R]) run() {
	if k.taken.CompareAndSwap(false, true) {
		k.call(sched.Current(), k.ended.Close)
	}
}

// call makes k's call, with a Recursion of its own, and then calls done.
func (k *fork[A, R]) call(t *sched.Task, done func()) {
	r := &Recursion[A, R]{f: k.f, task: t, args: make([]A, 0, 32), sharedTokens: k.sharedTokens}
	r.slowFork, r.slowJoin = r.beat, (*Recursion[A, R]).joinSlowly
	if t != nil {
		r.tokens, r.readAt = 2*bits.Len(uint(width(t)))-2, t.Now()
		if r.tokens > 0 {
			r.tokens += 2
		}
		r.earned = r.readAt
		defer t.SwapQuota(t.SwapQuota(&r.quota))
	}
	k.ending.Watch(func() {
		if k.result = k.f(r, k.arg); len(r.args) > 0 {
			panic("parallel: a function of Recurse returned without joining its forks")
		}
	}, func() {
		for r.promoted > 0 {
			r.popTask().recall(t)
		}
		done()
	})
}

// recall reports whether t, which forked k, has got it back unbegun. If not, k has ended.
func (k *fork[A, R]) recall(t *sched.Task) bool {
	if k.ticket != 0 && t.TakeBack(k.ticket) {
		return true
	}
	if t.Point(sched.OpJoin); k.taken.CompareAndSwap(false, true) {
		return true
	}
	k.ended.Recv()
	return false
}

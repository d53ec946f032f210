package facade

import (
	"github.com/gmp/gmp/internal/sched"
)

// Close is close(c).
func Close[T any](c chan<- T) {
	jitter()
	a := addressOf(To(c).c)
	t := sched.Enter(sched.OpClose, objectOf(a))
	if staged {
		checkBubble(stateOf(a).bubble, "close of synctest channel")
	}
	closeAt(t, a, func() { close(c) })
}

// closeAt wakes a's waiters if closeNatively returns, and passes on its panic if not.
func closeAt(t *sched.Task, a address, closeNatively func()) {
	b := bucketOf(a)
	b.object.Lock()
	closed := false
	defer func() {
		if closed {
			b.wakeAll(t, a)
		} else {
			b.object.Unlock()
		}
	}()
	closeNatively()
	closed = true
}

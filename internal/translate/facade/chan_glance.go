package facade

import "github.com/gmp/gmp/internal/sched"

// Building a select costs several times what a send does, and most selects have a case ready. So
// where the buffer is ours to read, each case is first looked at with no lock, and one of those that
// look ready is tried alone. If that fails, the select runs in full. The choice is still uniform,
// since every case that is ready looks it.
//
//	k.Index(k.Glance(a.Look(), b.Look()) && (k == 0 && a.Try() || k == 1 && b.Try()) ||
//		k.Set(b.Add(a.Add(Select())).Wait()))

// A Look is how a case seems without its lock.
type Look uint8

const (
	looksIdle Look = iota // it could not have proceeded, at some instant of the look
	looksReady
	looksUnsure
)

// A Choice is the index of a select's case.
type Choice int

// Glance reports whether it has chosen a case to try.
func (k *Choice) Glance(looks ...Look) bool {
	t, ready := sched.Current(), 0
	if t == nil || t.Director() != nil {
		return false
	}
	for i, look := range looks {
		if look == looksUnsure {
			return false
		}
		if look == looksReady {
			if ready++; ready == 1 || t.Choose(ready) == 0 {
				*k = Choice(i)
			}
		}
	}
	return ready > 0
}

// Set records what the full select chose.
func (k *Choice) Set(i int) bool {
	*k = Choice(i)
	return true
}

// Index is called once its argument has been evaluated, and so k chosen.
func (k *Choice) Index(bool) int { return int(*k) }

func canLook() bool { return direct && !staged }

// look reads closed last: a channel that is open then was open all along.
func look(a address, sends bool) Look {
	if a == nil {
		return looksIdle
	}
	if !canLook() {
		return looksUnsure
	}
	r, b := (*record)(a), sharedBucket(a)
	inBuffer, partners := r.len > 0, &b.first.senders
	if sends {
		inBuffer, partners = r.len < r.cap, &b.first.receivers
	}
	switch {
	case inBuffer || b.first.channel == a && partners.First() != nil || r.closed.Load() != 0:
		return looksReady
	case b.rare != nil:
		return looksUnsure
	}
	return looksIdle
}

// Look is for Glance.
func (c *SendCase[T]) Look() Look { return look(addressOf(c.c), true) }

// Look is for Glance. A timer that is due is left to the full select.
func (c *RecvCase[T]) Look() Look {
	if c.from.mayBeSpecial && c.from.mayBeTimer() {
		return lookAtTimer(c.from)
	}
	return look(addressOf(c.from.c), false)
}

func lookAtTimer[T any](r Receiver[T]) Look {
	if canLook() {
		if k := r.timer(); k != nil && !k.full && !k.alarm.Due(sched.Current().Now()) {
			return looksIdle
		}
	}
	return looksUnsure
}

// isIdle is the whole of most selects of one case and a default, so that those that poll one
// context from many cores share no lock.
func isIdle(a address, op sched.Op) bool {
	if !canLook() {
		return false
	}
	sched.Enter(op, objectOf(a))
	return look(a, op == sched.OpSend) == looksIdle
}

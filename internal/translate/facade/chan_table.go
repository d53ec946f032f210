package facade

import (
	"unsafe"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/wait"
)

// An address identifies a channel. Go never moves one.
type address = unsafe.Pointer

func addressOf[T any](c chan T) address { return *(*address)(unsafe.Pointer(&c)) }

func channelAt[T any](a address) chan T { return *(*chan T)(unsafe.Pointer(&a)) }

// A valuePtr points to the value that a waiter sends, or to the room for what it
// receives. It has no type, so that package reflect's operations share the queues.
type valuePtr unsafe.Pointer

type waiter = wait.Waiter[valuePtr]

// queues are the tasks that wait on one channel. If there are receivers the buffer
// is empty, and if there are senders it is full.
type queues struct {
	channel            address // nil if these are free
	receivers, senders wait.Queue[valuePtr]
}

// A bucket is the lock of the channels that hash to it, and the queues of those that
// are waited on. It fills a cache line.
type bucket struct {
	object sched.Object
	first  queues
	rare   *overflow
}

type overflow struct {
	queues        map[address]*queues
	closeWatchers map[address]*closeWatcher
}

const tableBits = 14

var table [1 << tableBits]bucket

func bucketOf(a address) *bucket {
	if staged {
		return &stateOf(a).bucket
	}
	return sharedBucket(a)
}

// sharedBucket puts channels that were made together in different buckets.
func sharedBucket(a address) *bucket {
	return &table[(uintptr(a)>>6^uintptr(a)>>(6+tableBits))%uintptr(len(table))]
}

func objectOf(a address) *sched.Object {
	if a == nil {
		return nil
	}
	return &bucketOf(a).object
}

// find returns a's queues, or nil. Like the methods below, it needs the lock.
func (b *bucket) find(a address) *queues {
	if b.first.channel == a {
		return &b.first
	}
	if b.rare == nil {
		return nil
	}
	return b.rare.queues[a]
}

func (b *bucket) open(a address) *queues {
	if q := b.find(a); q != nil {
		return q
	}
	if b.first.channel == nil {
		b.first.channel = a
		return &b.first
	}
	q := &queues{channel: a}
	b.overflow().queues[a] = q
	return q
}

func (b *bucket) overflow() *overflow {
	if b.rare == nil {
		b.rare = &overflow{map[address]*queues{}, map[address]*closeWatcher{}}
	}
	return b.rare
}

// freeIfEmpty frees q if nobody is left in it.
func (b *bucket) freeIfEmpty(q *queues) {
	if q.receivers.First() != nil || q.senders.First() != nil {
		return
	}
	if rare := b.rare; rare != nil {
		delete(rare.queues, q.channel)
		rare.closeWatchers[q.channel].stop()
		b.dropOverflow()
	}
	q.channel = nil
}

func (b *bucket) dropOverflow() {
	if len(b.rare.queues)+len(b.rare.closeWatchers) == 0 {
		b.rare = nil
	}
}

func (b *bucket) claimReceiver(a address) (w *waiter) {
	if q := b.find(a); q != nil {
		w = q.receivers.Claim()
		b.freeIfEmpty(q)
	}
	return w
}

func (b *bucket) claimSender(a address) (w *waiter) {
	if q := b.find(a); q != nil {
		w = q.senders.Claim()
		b.freeIfEmpty(q)
	}
	return w
}

// wakeAll unlocks b, and wakes empty-handed whoever waits on a. t may be nil.
func (b *bucket) wakeAll(t *sched.Task, a address) {
	var woken wait.Queue[valuePtr]
	if q := b.find(a); q != nil {
		q.receivers.ClaimAll(&woken)
		q.senders.ClaimAll(&woken)
		b.freeIfEmpty(q)
	}
	b.object.Unlock()
	woken.ReadyAll(t)
}

package facade

import (
	"fmt"
	"sync"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sim/harness"
	"github.com/gmp/gmp/internal/sim/tb"
)

// testOfTask holds the T of each task that is a test's own.
var testOfTask sync.Map

// runBody is the body of a test's task. After a panic it does not signal its end, so
// that nothing goes on as if all were well.
func (t *T) runBody(f func(*T)) {
	task, returned := sched.Current(), false
	testOfTask.Store(task, t)
	defer func() {
		v := recover()
		if t.run != nil && v != nil {
			panic(v)
		}
		t.update(func(*harness.Record) { returned = returned || t.exiting })
		if !returned && v == nil {
			t.Error("the test called runtime.Goexit")
		}
		defer func() {
			testOfTask.Delete(task)
			if v != nil {
				panic(v)
			}
			if v := recover(); v != nil { // in a cleanup
				panic(v)
			}
			t.signalEnd()
		}()
		t.releaseParallel()
		tb.RunCleanups(&t.common)
	}()
	f(t)
	returned = true
}

// signalEnd spares a schedule's first task the step, since nobody waits for that one.
func (t *T) signalEnd() {
	t.update(func(r *harness.Record) { r.Ended = true })
	if t.parent != nil || t.run == nil {
		Close(t.ended)
	}
}

func (t *T) releaseParallel() {
	var parallel []*T
	t.update(func(*harness.Record) { parallel = t.parallel })
	if len(parallel) > 0 {
		Close(t.proceed)
	}
	for _, sub := range parallel {
		From(sub.ended).Recv()
	}
}

// Run is testing.T.Run.
func (t *T) Run(name string, f func(*T)) bool {
	var full string
	t.update(func(*harness.Record) { full = t.name + "/" + t.uniqueName(harness.Sanitize(name)) })
	record := &harness.Record{Name: name}
	t.add(harness.Event{Sub: record}) // even if it is not selected, to keep the numbers in step
	if !t.filter.Selects(full) {
		t.update(func(*harness.Record) { record.Ended = true })
		return true
	}
	sub := t.newChild(full, record)
	Go(func() { sub.runBody(f) })
	paused, ended := From(sub.paused).Case(), From(sub.ended).Case()
	if ended.Add(paused.Add(Select())).Wait() == 0 {
		paused.Take()
	} else {
		ended.Take()
	}
	return !sub.Failed()
}

// uniqueName numbers a subtest whose name is empty or taken, as package testing will
// when the record is reported.
func (t *T) uniqueName(name string) string {
	if t.subtests == nil {
		t.subtests = map[string]int{}
	}
	n, unique := t.subtests[name], name
	for ; unique == "" || t.subtests[unique] > 0; n++ {
		unique = fmt.Sprintf("%s#%02d", name, n)
	}
	t.subtests[name] = n
	t.subtests[unique] = 1
	return unique
}

// Parallel is testing.T.Parallel. A top-level test is explored by itself in any case.
func (t *T) Parallel() {
	if parent := t.parent; parent != nil {
		t.update(func(*harness.Record) { parent.parallel = append(parent.parallel, t) })
		Close(t.paused)
		From(parent.proceed).Recv()
	}
}

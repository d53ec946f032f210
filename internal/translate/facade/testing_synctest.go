package facade

import (
	"time"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sim/harness"
)

// SynctestTest is synctest.Test. A stage's clock is virtual already, so it need only
// start from the epoch, and stand still while tasks can run.
func SynctestTest(t *T, f func(*T)) {
	s := currentSchedule()
	if s == nil {
		t.Skip("gmp: synctest needs virtual time, which this run does not have")
	}
	defer s.run.HoldClock()()
	defer func(old time.Time) { s.origin = old }(s.origin)
	s.origin = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC).Add(-time.Duration(sched.Current().Now()))
	record := new(harness.Record)
	bubble := t.newChild(t.name, record)
	defer t.update(func(r *harness.Record) { r.Events = append(r.Events, record.Events...) })
	Go(func() { bubble.runBody(f) })
	From(bubble.ended).Recv()
	SynctestWait()
	if bubble.Failed() {
		t.FailNow()
	}
}

// SynctestWait is synctest.Wait.
func SynctestWait() {
	s := currentSchedule()
	if s == nil {
		panic("goroutine is not in a bubble")
	}
	idle := make(chan struct{})
	s.run.WhenIdle(func() { Close(idle) })
	From(idle).Recv()
}

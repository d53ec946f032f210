package sched

import (
	"math"

	"github.com/gmp/gmp/internal/sched/atomics"
	"github.com/gmp/gmp/internal/sched/cputime"
)

// The ledger turns readings into CPU time. It compares what has lately been read with what the
// kernel says the process has used, and keeps two prices:
//
//	scale  for likely time: below 1 when Go or the kernel has had too few cores to go round
//	fill   for doubtful time: what is left over, spread in proportion to each group's duty
//
// Anyone may use it, with any lock held.
type ledger struct {
	// Since the last reconciliation. See estimateForeign for the last two.
	clocked, likely, doubtful, foreign, glimpsed atomics.NativeInt64
	scale, fill                                  atomics.NativeUint64

	reconciledAt atomics.NativeInt64
	reconciling  atomics.NativeBool // a lock for the rest, which nobody waits for
	process      int64
	recent       struct{ unexplained, likely, doubtful, foreign, glimpsed float64 } // sums that fade
}

func (l *ledger) init() {
	l.scale.Store(math.Float64bits(1))
	l.fill.Store(math.Float64bits(1))
}

func (l *ledger) price(r reading, g *Group, now int64) (cpu int64) {
	if r.likely > 0 {
		l.likely.Add(r.likely)
		cpu = int64(float64(r.likely) * math.Float64frombits(l.scale.Load()))
	}
	if r.doubtful > 0 {
		believed := float64(r.doubtful) * g.duty.belief()
		l.doubtful.Add(int64(believed))
		if r.doubtful > timeSlice { // too much to price by what went before it
			l.reconcile(now, monitorTick/10)
		}
		cpu += int64(min(believed*math.Float64frombits(l.fill.Load()), float64(r.doubtful)))
	}
	return cpu
}

// reconcile sets the prices, unless that was done within the given time.
func (l *ledger) reconcile(now, within int64) {
	if now-l.reconciledAt.Load() < within || !l.reconciling.CompareAndSwap(false, true) {
		return
	}
	defer l.reconciling.Store(false)
	if used, ok := l.processUsed(); ok {
		l.setPrices(used, now-l.reconciledAt.Swap(now))
	}
}

func (l *ledger) setPrices(used, elapsed int64) {
	r := &l.recent
	kept := math.Exp(-float64(max(elapsed, 0)) / float64(ledgerMemory))
	r.unexplained = r.unexplained*kept + float64(used-l.clocked.Swap(0))
	r.likely = r.likely*kept + float64(l.likely.Swap(0))
	r.doubtful = r.doubtful*kept + float64(l.doubtful.Swap(0))
	r.foreign = r.foreign*kept + float64(l.foreign.Swap(0))
	r.glimpsed = r.glimpsed*kept + float64(l.glimpsed.Swap(0))
	seen := r.likely + r.foreign
	// The kernel's count lags by a tick of its own, so a little is taken on trust.
	l.scale.Store(math.Float64bits(min((max(r.unexplained, 0)+float64(timeSlice))/(seen+float64(timeSlice)), 1)))
	l.fill.Store(math.Float64bits(min(max(r.unexplained-seen-r.glimpsed, 0)/(r.doubtful+float64(briefStretch)), maxFill)))
}

// skip leaves out what the process has used since the last reconciliation, when the runtime was idle.
func (l *ledger) skip(now int64) {
	if l.reconciling.CompareAndSwap(false, true) {
		l.processUsed()
		l.reconciledAt.Store(now)
		l.reconciling.Store(false)
	}
}

// processUsed returns the CPU time since the last call. Where that is unknown, the prices stay at 1.
func (l *ledger) processUsed() (used int64, ok bool) {
	total, err := cputime.Process()
	used, l.process = int64(total)-l.process, int64(total)
	return used, err == nil
}

package gmp

import (
	"io"
	"runtime"
	"time"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/timers"
)

// Go starts f as a child of the calling task: in the same runtime and group, and
// as part of the same job. It is never refused. From an ordinary goroutine it
// uses [Default] or, if that has been shut down, a goroutine.
func Go(f func()) {
	mustHave(f != nil, "Go")
	if t := sched.Enter(sched.OpSpawn, nil); t != nil {
		t.Spawn(f)
	} else {
		goFromOutside(f)
	}
}

func goFromOutside(f func()) {
	// Asking first keeps the queue's lock from ordering callers, for the race detector.
	if rt := defaultRuntime(); rt.sched.Closing() || rt.Go(f) != nil {
		go f()
	}
}

// Yield lets the other runnable tasks of this processor and group go first.
func Yield() {
	t := sched.Enter(sched.OpYield, nil)
	if t == nil {
		runtime.Gosched()
	} else if t.Requeue() {
		t.Park(sched.OpYield)()
		t.Resume()
	}
}

// Checkpoint gives way if it is time to, and otherwise costs a few nanoseconds.
// Scheduling is cooperative: a task that computes for long should call it often.
// Every other operation in this package is a checkpoint too.
func Checkpoint() { sched.Enter(sched.OpCheckpoint, nil) }

// Sleep parks the calling task for at least d.
func Sleep(d time.Duration) {
	t := sched.Enter(sched.OpSleep, nil)
	if t == nil {
		time.Sleep(d)
	} else if d > 0 {
		t.Open()
		t.SetDeadline(timers.After(t.Now(), int64(d)))
		t.Park(sched.OpSleep)()
		t.Resume()
	}
}

// Block calls f, which will block in a system call or an ordinary Go wait. It
// hands off the task's processor first, and gets one back before it returns.
// Blocking without it is safe, but the processor stands idle until that is noticed.
func Block(f func()) {
	mustHave(f != nil, "Block")
	sched.Block(f)
}

// NoYield calls f without preempting or throttling the calling task, and [Yield]
// does nothing within it. Use it while holding something that other groups wait
// for. f may still park and block. Its time is charged to the group afterwards.
// In a group with a MaxCPU, a task that resumes within f is exempt from MaxProcs too.
func NoYield(f func()) {
	mustHave(f != nil, "NoYield")
	if t := sched.Enter(sched.OpCheckpoint, nil); t != nil {
		t.NoYield(f)
	} else {
		f()
	}
}

// RunningTime returns how long the calling task has held a processor, or zero in
// an ordinary goroutine. The scheduler reads the clock about every 20 µs and not
// at every switch, so this can be off by that much each time the task has run.
func RunningTime() time.Duration {
	if t := sched.Enter(sched.OpCheckpoint, nil); t != nil {
		return time.Duration(t.RunningTime())
	}
	return 0
}

// ioPiece is the most that passes between two checkpoints. Measured: above gzip
// it leaves gaps of about 0.4 ms.
const ioPiece = 4 << 10

// CheckpointReader returns a reader that calls [Checkpoint] before each read from
// r, and reads at most 4 KiB at a time. It makes r, and whatever consumes it,
// cooperate unmodified. If r is a file or a socket, buffer it first.
func CheckpointReader(r io.Reader) io.Reader { return checkpointReader{r} }

type checkpointReader struct{ r io.Reader }

func (c checkpointReader) Read(p []byte) (int, error) {
	Checkpoint()
	return c.r.Read(p[:min(len(p), ioPiece)])
}

// CheckpointWriter returns a writer that passes what it is given to w in pieces of
// at most 4 KiB, and calls [Checkpoint] before each. Put it above what computes,
// such as gzip or a hash. It cannot interrupt its caller: one large json.Encode
// does all its work before it writes, so encode row by row.
func CheckpointWriter(w io.Writer) io.Writer { return checkpointWriter{w} }

type checkpointWriter struct{ w io.Writer }

func (c checkpointWriter) Write(p []byte) (written int, err error) {
	for {
		Checkpoint()
		piece := p[written:min(len(p), written+ioPiece)]
		n, err := c.w.Write(piece)
		if err == nil && n < len(piece) {
			err = io.ErrShortWrite
		}
		if written += n; err != nil || written >= len(p) {
			return written, err
		}
	}
}

package trial

import (
	"slices"
	"time"

	"github.com/gmp/gmp/internal/sim/explore"
)

// A Setting is what decides a schedule of a Process, besides its plan.
type Setting struct {
	ProcessStart, TestStart time.Time // on the virtual clock
	Seed                    uint64    // of the random numbers outside the test

	// MaxSteps is how many steps in a row, with the clock never waited for, make a livelock. Zero is no limit.
	MaxSteps int
	// Timeout is how long, on the virtual clock, a test may go nowhere.
	Timeout time.Duration
	Leaks   LeakCheck
	// Patient keeps the clock from hurrying for tasks that seem to be spinning.
	Patient bool

	Pause Pause

	// These are for package harness.
	Unsteady     bool     // the schedule decides when bytes arrive, and in what pieces
	Warm         bool     // the test has already run once in its process
	AfterEarlier bool     // so have the tests before it
	Skipped      []uint32 // tests and subtests, by the hashes of their names
}

// A LeakCheck says how long a schedule goes on once its test has returned.
type LeakCheck uint8

const (
	EndAtOnce   LeakCheck = iota
	EndWhenIdle           // until the clock would have to jump
	FindLeaks             // until it is clear which tasks can never finish
	// FindLockLeaks counts them only if one waits for a lock. The others may be workers that a package starts on first use.
	FindLockLeaks
)

// Skips reports whether the test of this name is left out.
func (s *Setting) Skips(name string) bool {
	return len(s.Skipped) > 0 && slices.Contains(s.Skipped, subjectHash(name))
}

// Skip leaves out a test. Copies of s are not affected.
func (s *Setting) Skip(name string) { s.Skipped = append(slices.Clip(s.Skipped), subjectHash(name)) }

const settingFields = 11 // before the skipped tests, whose number is the last

func (s *Setting) flags() []*bool { return []*bool{&s.Patient, &s.Warm, &s.AfterEarlier, &s.Unsteady} }

func (s *Setting) numbers() []uint64 {
	var flags uint64
	for i, set := range s.flags() {
		if *set {
			flags |= 1 << i
		}
	}
	numbers := []uint64{
		uint64(s.ProcessStart.Unix()), uint64(s.TestStart.UnixNano() - s.ProcessStart.UnixNano()), s.Seed, uint64(s.MaxSteps),
		uint64(s.Timeout / time.Second), uint64(s.Leaks), flags,
		uint64(s.Pause.Task), uint64(s.Pause.Step), uint64(s.Pause.For), uint64(len(s.Skipped)),
	}
	for _, hash := range s.Skipped {
		numbers = append(numbers, uint64(hash))
	}
	return numbers
}

// parseSetting returns no rest if there are too few numbers.
func parseSetting(n []uint64) (s *Setting, rest []uint64) {
	if len(n) < settingFields || n[settingFields-1] > uint64(len(n)-settingFields) {
		return nil, nil
	}
	began := StartAt(time.Unix(int64(n[0]), 0))
	s = &Setting{
		ProcessStart: began, TestStart: began.Add(time.Duration(n[1])),
		Seed: n[2], MaxSteps: int(n[3]), Timeout: time.Duration(n[4]) * time.Second, Leaks: LeakCheck(n[5]),
		Pause: Pause{int(n[7]), int(n[8]), time.Duration(n[9])},
	}
	for i, set := range s.flags() {
		*set = n[6]>>i&1 != 0
	}
	end := settingFields + n[settingFields-1]
	for _, hash := range n[settingFields:end] {
		s.Skipped = append(s.Skipped, uint32(hash))
	}
	return s, n[end:]
}

// startOffset is not round, and leaves most of a second before the next: programs truncate times, and compare them.
const startOffset = 137_519_283 * time.Nanosecond

// StartAt returns the time, within t's second, at which a process may start.
// It has a monotonic reading, as the times that a program is used to do.
func StartAt(t time.Time) time.Time {
	now := time.Now()
	return now.Add(time.Unix(t.Unix(), int64(startOffset)).Sub(now.Round(0)))
}

// NthToken returns that of a schedule of a search, which has yet to be run. Schedule 0 is the fair
// one. horizon is about how many steps the test takes, for each of its subtests.
func NthToken(subject string, n, horizon int, s Setting) *Token {
	hash := subjectHash(subject)
	p := nthPlan(s.Seed, n, horizon)
	p.seed = explore.Mix(p.seed, uint64(hash)) // or tests would draw the same "unique" numbers
	s.Unsteady = n%5 > 1                       // which goes with each strategy in turn
	return &Token{subject: hash, plan: p, Setting: &s}
}

// With returns a copy of t that has another Setting.
func (t *Token) With(s Setting) *Token {
	other := *t
	other.Setting = &s
	return &other
}

// Strategy names the one that t's plan comes from.
func (t *Token) Strategy() string {
	if t.plan.salt != 0 {
		return "aimed " + methodNames[t.plan.method]
	}
	return methodNames[t.plan.method]
}

// Steps returns how many there were up to the failure, when t was made.
func (t *Token) Steps() int { return t.fingerprint.steps }

// SameSteps reports whether the schedules of two tokens went alike.
func (t *Token) SameSteps(u *Token) bool { return t.fingerprint == u.fingerprint }

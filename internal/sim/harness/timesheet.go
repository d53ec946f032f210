package harness

import (
	"slices"
	"time"
)

// A timesheet divides the real time of a test's repeats among accounts, each of which may spend as much.
// A subtest that starts tasks has its own, the other subtests share one, and the rest is the test's.
type timesheet struct {
	each     time.Duration // or 0 for no limit
	until    time.Time     // of them all, unless it is zero
	accounts map[string]string
	spent    map[string]time.Duration
	running  []string // subtests
	since    time.Time
}

const testsAccount, sharedAccount = "", "/"

func newTimesheet(each time.Duration, until time.Time, leaves map[string]bool) *timesheet {
	b := &timesheet{each: each, until: until, accounts: map[string]string{}, spent: map[string]time.Duration{}, since: time.Now()}
	for name, concurrent := range leaves {
		if b.accounts[name] = sharedAccount; concurrent {
			b.accounts[name] = name
		}
	}
	return b
}

// note says that a subtest has started or stopped running.
func (b *timesheet) note(name string, running bool) {
	if _, isLeaf := b.accounts[name]; isLeaf {
		b.charge()
		if b.running = slices.DeleteFunc(b.running, func(other string) bool { return other == name }); running {
			b.running = append(b.running, name)
		}
	}
}

func (b *timesheet) charge() {
	now := time.Now()
	if len(b.running) == 0 {
		b.spent[testsAccount] += now.Sub(b.since)
	}
	for _, name := range b.running {
		b.spent[b.accounts[name]] += now.Sub(b.since) / time.Duration(len(b.running))
	}
	b.since = now
}

// settle follows a repeat. It returns the subtests that have now spent theirs, and whether anything has time left.
func (b *timesheet) settle() (done []string, more bool) {
	b.charge()
	b.running = b.running[:0]
	isSpent := func(account string) bool { return b.each > 0 && b.spent[account] >= b.each }
	for name, account := range b.accounts {
		if isSpent(account) {
			done = append(done, name)
			delete(b.accounts, name)
		}
	}
	slices.Sort(done)
	allDone := len(done) > 0 && len(b.accounts) == 0
	return done, !allDone && !isSpent(testsAccount) && (b.until.IsZero() || b.since.Before(b.until))
}

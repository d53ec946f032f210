package harness

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
)

// A Record is what one run of a test, or of a subtest, told its T.
type Record struct {
	Name                   string // as given to Run
	Events                 []Event
	Failed, Skipped, Ended bool
}

// An Event is some output, an attribute or a subtest.
type Event struct {
	Output string     `json:",omitempty"`
	Attr   *[2]string `json:",omitempty"`
	Sub    *Record    `json:",omitempty"`
}

// Records guards every Record, and whatever else the tests of one process share.
var Records sync.Mutex

// ReportTo tells t what r was told. If the test as a whole has failed, so has any subtest
// that never ended.
func (r *Record) ReportTo(t *testing.T, failed bool) {
	for _, e := range r.Events {
		switch {
		case e.Sub != nil:
			t.Run(e.Sub.Name, func(t *testing.T) {
				e.Sub.ReportTo(t, failed)
				if e.Sub.Skipped {
					t.SkipNow()
				}
			})
		case e.Attr != nil:
			t.Attr(e.Attr[0], e.Attr[1])
		default:
			io.WriteString(t.Output(), e.Output)
		}
	}
	if r.Failed || failed && !r.Ended {
		t.Fail()
	}
}

func say(t *testing.T, format string, args ...any) {
	fmt.Fprintln(t.Output(), strings.TrimRight(fmt.Sprintf(format, args...), "\n"))
}

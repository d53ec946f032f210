package echo

import (
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/gmp/gmp/internal/bench/measure"
	"github.com/gmp/gmp/internal/sched/cputime"
)

// A question is what the client asks of a server's process, which answers with
// its status.
type question struct {
	Weigh bool // fill in Bytes, which takes a collection
}

type status struct {
	Port     int
	CPU      time.Duration
	Machines int
	Bytes    int64
}

// Serve is a server's process. It runs the one named, until in ends.
func Serve(servers []Server, name string, in io.Reader, out io.Writer) error {
	i := slices.IndexFunc(servers, func(s Server) bool { return s.Name == name })
	if i < 0 {
		return fmt.Errorf("unknown server %q", name)
	}
	started, err := servers[i].Start()
	if err != nil {
		return err
	}
	return measure.AnswerEach(in, out, started.status)
}

// fail ends a server's process, so that the client does not wait for it.
func fail(err error) {
	fmt.Fprintln(os.Stderr, "echo server:", err)
	os.Exit(1)
}

func (started Started) status(q question) (s status, err error) {
	if s.Port = started.Port; started.Runtime != nil {
		s.Machines = started.Runtime.Stats().Machines
	}
	if q.Weigh {
		s.Bytes = measure.LiveBytes()
	}
	s.CPU, err = cputime.Process()
	return s, err
}

// A session is the client's end of a server's process, and its connections to it.
type session struct {
	*measure.Child[question, status]
	conns []*connection
}

func (plan Plan) start(server Server) (*session, error) {
	child, err := measure.StartChild[question, status](append(slices.Clip(plan.ServeArgs), server.Name),
		fmt.Sprint("GOMAXPROCS=", plan.Procs), fmt.Sprint("GMPMAXPROCS=", plan.Procs))
	return &session{Child: child}, err
}

func (s *session) stop() error {
	for _, c := range s.conns {
		c.close()
	}
	return s.Stop()
}

package echo

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"time"

	"github.com/gmp/gmp/internal/measure"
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
	for questions := json.NewDecoder(in); questions.More(); {
		var q question
		if err := questions.Decode(&q); err != nil {
			return fmt.Errorf("reading a question: %w", err)
		}
		s, err := started.status(q)
		if err == nil {
			err = json.NewEncoder(out).Encode(s)
		}
		if err != nil {
			return err
		}
	}
	return nil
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
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		s.Bytes = int64(m.HeapAlloc + m.StackInuse)
	}
	s.CPU, err = measure.CPUTime()
	return s, err
}

// A session is the client's end of a server's process, and its connections to it.
type session struct {
	process   *exec.Cmd
	questions io.WriteCloser
	answers   *json.Decoder
	conns     []*connection
}

func (plan Plan) start(server Server) (s *session, err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	s = &session{process: exec.Command(self, append(slices.Clip(plan.ServeArgs), server.Name)...)}
	s.process.Env = append(os.Environ(), fmt.Sprint("GOMAXPROCS=", plan.Procs), fmt.Sprint("GMPMAXPROCS=", plan.Procs))
	s.process.Stderr = os.Stderr
	if s.questions, err = s.process.StdinPipe(); err != nil {
		return nil, err
	}
	answers, err := s.process.StdoutPipe()
	s.answers = json.NewDecoder(answers)
	if err != nil {
		return nil, err
	}
	return s, s.process.Start()
}

func (s *session) ask(q question) (answer status, err error) {
	if err := errors.Join(json.NewEncoder(s.questions).Encode(q), s.answers.Decode(&answer)); err != nil {
		return answer, fmt.Errorf("the server's process failed: %w", err)
	}
	return answer, nil
}

func (s *session) stop() error {
	for _, c := range s.conns {
		c.close()
	}
	s.questions.Close()
	return s.process.Wait()
}

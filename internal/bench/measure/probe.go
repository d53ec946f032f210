package measure

import (
	"fmt"
	"io"
)

// ProbeCommand is the subcommand under which the executable must call ServeProbe.
const ProbeCommand = "probe"

// probes are the measurements that need a process of their own. Go never frees a
// goroutine's descriptor and sizes new stacks by old ones, so in a shared process
// whoever is weighed second looks lighter.
var probes = map[string]func(io.Reader, io.Writer) error{
	"weigh": func(in io.Reader, out io.Writer) error { return AnswerEach(in, out, weigh) },
	"idle":  func(in io.Reader, out io.Writer) error { return AnswerEach(in, out, watchIdle) },
}

// ServeProbe answers a parent process.
func ServeProbe(name string, in io.Reader, out io.Writer) error {
	serve, ok := probes[name]
	if !ok {
		return fmt.Errorf("unknown probe %q", name)
	}
	return serve(in, out)
}

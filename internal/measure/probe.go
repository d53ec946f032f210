package measure

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
)

// ProbeCommand is the subcommand under which the executable must call ServeProbe.
const ProbeCommand = "probe"

// probes are the measurements that need a process of their own. Go never frees a
// goroutine's descriptor and sizes new stacks by old ones, so in a shared process
// whoever is weighed second looks lighter.
var probes = map[string]probe{
	"weigh": probeOf(weigh),
	"idle":  probeOf(watchIdle),
}

type probe func(request io.Reader) (reply any, err error)

func probeOf[Request, Reply any](f func(Request) (Reply, error)) probe {
	return func(in io.Reader) (any, error) {
		var request Request
		if err := json.NewDecoder(in).Decode(&request); err != nil {
			return nil, fmt.Errorf("reading the request: %w", err)
		}
		return f(request)
	}
}

// ServeProbe answers one request from a parent process. Both directions are JSON.
func ServeProbe(name string, in io.Reader, out io.Writer) error {
	p, ok := probes[name]
	if !ok {
		return fmt.Errorf("unknown probe %q", name)
	}
	reply, err := p(in)
	if err != nil {
		return err
	}
	return json.NewEncoder(out).Encode(reply)
}

// inFreshProcess has a new copy of this executable run the named probe.
func inFreshProcess[Reply any](name string, request any) (reply Reply, err error) {
	self, err := os.Executable()
	if err != nil {
		return reply, err
	}
	in, err := json.Marshal(request)
	if err != nil {
		return reply, err
	}
	cmd := exec.Command(self, ProbeCommand, name)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(in), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return reply, fmt.Errorf("the measuring process failed: %w", err)
	}
	err = json.Unmarshal(out, &reply)
	return reply, err
}

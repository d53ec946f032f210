package harness

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/gmp/gmp/internal/sim/trial"
)

// explain returns what follows the summary of a failure, or of a replay, and writes its trace.
func (s *supervisor) explain(k key, o *outcome, replays bool) string {
	var parts []string
	if o.failed() {
		parts = append(parts, strings.TrimSpace(o.Story+"\n"+o.Detail))
	}
	if o.failed() && o.Held != "" {
		parts = append(parts, "This is a timing assumption, which fails only if a goroutine is slow: "+o.Held+".")
	}
	if o.told() == trial.StepLimit {
		parts = append(parts, "To allow more steps, use --max-steps.")
	}
	if o.Trace != nil {
		if o.failed() && replays {
			o.Trace.Outcome.Replay = s.replayCommand(k, o.Token)
		}
		name, err := writeNew(s.Trace, o.Trace.Bytes())
		s.check(err)
		parts = append(parts, "To see it: gmp view "+trial.ShellWord(name))
	}
	if o.failed() && replays {
		parts = append(parts, "To replay it:\n  "+s.replayCommand(k, o.Token))
	}
	return strings.TrimSpace(strings.Join(parts, "\n"))
}

// writeNew writes to name or, if another test has, to name.2 and so on.
func writeNew(name string, data []byte) (string, error) {
	for n, free := 2, name; ; n, free = n+1, fmt.Sprint(name, ".", n) {
		file, err := os.OpenFile(free, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return "", err
		}
		_, err = file.Write(data)
		return free, errors.Join(err, file.Close())
	}
}

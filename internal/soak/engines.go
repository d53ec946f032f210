package soak

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"time"
)

// ChildCommand is the subcommand under which the executable must call Serve.
const ChildCommand = "soak-engine"

// engineShares divides the time. The portable engine has less to get wrong.
var engineShares = map[string]time.Duration{"fast": 4, "portable": 1}

// RunEngines divides c.Duration among the named engines. A process has only one
// engine, so each is soaked in a new copy of this executable.
func RunEngines(c Config, engines []string, log io.Writer) ([]Totals, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	if len(engines) == 0 || slices.ContainsFunc(engines, func(name string) bool { return engineShares[name] == 0 }) {
		return nil, fmt.Errorf("the engines are %q: want fast, portable or both", engines)
	}
	var sum time.Duration
	for _, name := range engines {
		sum += engineShares[name]
	}
	fmt.Fprintf(log, "Soaking for %v with seed %d.\n", c.Duration, c.Seed)
	var all []Totals
	for _, name := range engines {
		part := c
		part.Duration = max(1, c.Duration/sum*engineShares[name])
		totals, err := runChild(part, name, log)
		if err != nil {
			return nil, fmt.Errorf("the soak of the %s engine, with seed %d, failed: %w", name, c.Seed, err)
		}
		if totals.Engine != name {
			fmt.Fprintf(log, "The %s engine is not available here, so the %s one took its time.\n", name, totals.Engine)
		}
		all = append(all, totals)
	}
	return all, nil
}

func runChild(c Config, engine string, log io.Writer) (totals Totals, err error) {
	self, err := os.Executable()
	if err != nil {
		return totals, err
	}
	request, err := json.Marshal(c)
	if err != nil {
		return totals, err
	}
	cmd := exec.Command(self, ChildCommand)
	// A Config cannot ask for the default policy over the environment's.
	cmd.Env = append(os.Environ(), "GMPENGINE="+engine, "GMPPOLICY=")
	cmd.Stdin, cmd.Stderr = bytes.NewReader(request), log
	reply, err := cmd.Output()
	if err != nil {
		return totals, err
	}
	err = json.Unmarshal(reply, &totals)
	return totals, err
}

// Serve does one engine's part for RunEngines in a parent process.
func Serve(in io.Reader, out, log io.Writer) error {
	var c Config
	if err := json.NewDecoder(in).Decode(&c); err != nil {
		return fmt.Errorf("reading the request: %w", err)
	}
	totals, err := Run(c, log)
	if err != nil {
		return err
	}
	return json.NewEncoder(out).Encode(totals)
}

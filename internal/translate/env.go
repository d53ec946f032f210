package translate

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// goEnv is what we need of go env.
type goEnv struct {
	GOCACHE, GOFLAGS, GOMOD, GOROOT, GOVERSION, GOWORK string
}

func readGoEnv(dir string) (env goEnv, err error) {
	cmd := exec.Command("go", "env", "-json", "GOCACHE", "GOFLAGS", "GOMOD", "GOROOT", "GOVERSION", "GOWORK")
	cmd.Dir = dir
	out, err := cmd.Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		return env, errors.New(strings.TrimSpace(string(failure.Stderr)))
	} else if err != nil {
		return env, fmt.Errorf("running the go command: %w", err)
	}
	if err := json.Unmarshal(out, &env); err != nil {
		return env, fmt.Errorf("go env: %w", err)
	}
	switch {
	case !filepath.IsAbs(env.GOCACHE):
		return env, errors.New("GOCACHE must name a folder")
	case version.Compare(env.language(), runtimeVersion) < 0:
		return env, fmt.Errorf("the go command is %s, and gmp needs %s or later", env.GOVERSION, runtimeVersion)
	}
	return env, nil
}

// language returns a version such as go1.26, also for a development toolchain.
func (env goEnv) language() string {
	release, _, _ := strings.Cut(env.GOVERSION[max(0, strings.Index(env.GOVERSION, "go1.")):], " ")
	return version.Lang(release)
}

// ownCode returns the folder that holds the user's own packages, for a command that is run in dir.
func (env goEnv) ownCode(dir string) (string, error) {
	switch {
	case env.GOWORK != "" && env.GOWORK != "off":
		return filepath.Dir(env.GOWORK), nil
	case env.GOMOD != "" && env.GOMOD != os.DevNull:
		return filepath.Dir(env.GOMOD), nil
	}
	return filepath.Abs(dir)
}

func isWithin(path, dir string) bool { return strings.HasPrefix(path, dir+string(filepath.Separator)) }

// cached returns a folder in the build cache, calling fill to make it the first time.
// It never changes afterwards, so the go command's own cache can rely on its path.
func (env goEnv) cached(name string, fill func(dir string) error) (string, error) {
	dir := filepath.Join(env.GOCACHE, "gmp", name)
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil {
		return "", err
	}
	draft, err := os.MkdirTemp(filepath.Dir(dir), "draft")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(draft)
	if err := fill(draft); err != nil {
		return "", err
	}
	err = os.Rename(draft, dir)
	if _, statErr := os.Stat(dir); statErr == nil { // ours, or that of a process that was quicker
		return dir, nil
	}
	return "", err
}

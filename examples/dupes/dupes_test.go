package main

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gmp/gmp"
)

// inTree moves the test into a new directory that holds the given files.
func inTree(t *testing.T, contents map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for path, content := range contents {
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(content), 0o644))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type outcome struct {
	stdout, stderr string
	status         int
}

func dupes(args ...string) outcome {
	var stdout, stderr strings.Builder
	status := run(args, &stdout, &stderr)
	return outcome{stdout.String(), stderr.String(), status}
}

func expect(t *testing.T, got, want outcome) {
	t.Helper()
	if got != want {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

// set returns the paragraph for paths that all hold content.
func set(content string, paths ...string) (lines string) {
	for _, path := range paths {
		lines += fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(content)), filepath.FromSlash(path))
	}
	return lines
}

func TestSetsAreInOrderOfPath(t *testing.T) {
	inTree(t, map[string]string{"z": "one", "a/b/c": "one", "b": "", "c": "", "d": "", "alone": "two"})
	expect(t, dupes("."), outcome{stdout: set("one", "a/b/c", "z") + "\n" + set("", "b", "c", "d")})
}

func TestOnlyRegularFilesCount(t *testing.T) {
	inTree(t, map[string]string{"dir/a": "", "dir/b": ""})
	for link, target := range map[string]string{"dir/link": "a", "dir/loop": ".", "dir/dangling": "nowhere", "root": "dir"} {
		if err := os.Symlink(target, link); err != nil {
			t.Skipf("no symbolic links here: %v", err)
		}
	}
	socket, err := net.Listen("unix", "dir/socket")
	must(t, err)
	defer socket.Close()
	expect(t, dupes("."), outcome{stdout: set("", "dir/a", "dir/b")})
	expect(t, dupes("root"), outcome{stdout: set("", "root/a", "root/b")})
}

func TestUnreadableIsReportedAndSkipped(t *testing.T) {
	inTree(t, map[string]string{"a": "x", "b": "x", "locked": "x", "shut/c": "x"})
	must(t, os.Chmod("locked", 0))
	must(t, os.Chmod("shut", 0))
	defer os.Chmod("shut", 0o755)
	if _, err := os.ReadFile("locked"); err == nil {
		t.Skip("permissions do not bind this user")
	}
	expect(t, dupes("."), outcome{
		stdout: set("x", "a", "b"),
		stderr: "dupes: skipping locked: permission denied\ndupes: skipping shut: permission denied\n",
		status: 1,
	})
}

func TestOneFailureDoesNotStopTheScan(t *testing.T) {
	inTree(t, map[string]string{"a": "x", "b": "x", "c": "x"})
	files, failures := scan(".", 1, func(path string) (digest, error) {
		if path == "a" {
			return digest{}, fs.ErrPermission
		}
		return hashFile(path)
	})
	if len(files) != 2 || len(failures) != 1 || failures[0].path != "a" {
		t.Errorf("got files %v and failures %v", files, failures)
	}
}

func TestBadArguments(t *testing.T) {
	inTree(t, nil)
	if got := dupes("missing"); got.status != 1 || !strings.HasPrefix(got.stderr, "dupes: skipping missing: ") {
		t.Errorf("for a missing directory: %+v", got)
	}
	for _, args := range [][]string{{}, {"a", "b"}, {"-open", "0", "."}} {
		if got := dupes(args...); got.status != 2 || !strings.Contains(got.stderr, "usage:") {
			t.Errorf("for %q: %+v", args, got)
		}
	}
}

func TestOddNamesStayUnambiguous(t *testing.T) {
	for path, want := range map[string]string{
		"plain name/é.txt": "plain name/é.txt",
		`back\nslash`:      `back\nslash`,
		"new\nline":        `"new\nline"`,
		`"new\nline"`:      `"\"new\\nline\""`,
		"trailing ":        `"trailing "`,
		"\xff":             `"\xff"`,
		"\x1b[2J":          `"\x1b[2J"`,
	} {
		if got := displayPath(path); got != want {
			t.Errorf("%q is shown as %s, want %s", path, got, want)
		}
	}
}

func TestOpenFilesAreBounded(t *testing.T) {
	const maxOpen = 3
	contents := map[string]string{}
	for i := range 50 {
		contents[fmt.Sprint(i)] = ""
	}
	inTree(t, contents)
	var open atomic.Int32
	files, _ := scan(".", maxOpen, func(string) (digest, error) {
		if n := open.Add(1); n > maxOpen {
			t.Errorf("%d files are open", n)
		}
		defer open.Add(-1)
		for range 10 {
			gmp.Yield()
		}
		return digest{}, nil
	})
	if len(files) != len(contents) {
		t.Errorf("scanned %d files of %d", len(files), len(contents))
	}
}

func TestAgreesWithSha256sum(t *testing.T) {
	if _, err := exec.LookPath("sha256sum"); err != nil {
		t.Skip("sha256sum is not installed")
	}
	random := rand.New(rand.NewPCG(1, 2))
	contents := map[string]string{}
	args := []string{"--text"}
	for i := range 200 {
		// Many files differ only in their last bytes, on either side of a buffer's end.
		path := fmt.Sprintf("%d/%d/file%d", i%3, i%7, i)
		contents[path] = strings.Repeat("x", random.IntN(3)*(len(buffer{})-1)) + fmt.Sprint(random.IntN(50))
		args = append(args, filepath.FromSlash(path))
	}
	inTree(t, contents)
	out, err := exec.Command("sha256sum", args...).Output()
	must(t, err)

	var want []string
	for line := range strings.Lines(string(out)) {
		if sum, _, _ := strings.Cut(line, " "); strings.Count(string(out), sum) > 1 {
			want = append(want, line)
		}
	}
	got := slices.Sorted(strings.Lines(strings.ReplaceAll(dupes(".").stdout, "\n\n", "\n")))
	slices.Sort(want)
	if len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("got:\n%s\nsha256sum finds:\n%s", got, want)
	}
}

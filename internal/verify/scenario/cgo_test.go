//go:build cgo

package scenario

import (
	"os/exec"
	"testing"
)

func TestTaskMayParkInACallbackFromC(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("needs the go command")
	}
	if out, err := exec.Command("go", "run", "./testdata/callback").CombinedOutput(); string(out) != "4950 true\n" {
		t.Errorf("%v\n%s", err, out)
	}
}

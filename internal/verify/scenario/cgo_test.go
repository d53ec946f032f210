//go:build cgo

package scenario

import (
	"os/exec"
	"testing"

	"github.com/gmp/gmp/internal/verify/rig"
)

func TestTaskMayParkInACallbackFromC(t *testing.T) {
	rig.NeedGo(t)
	if out, err := exec.Command("go", "run", "./testdata/callback").CombinedOutput(); string(out) != "4950 true\n" {
		t.Errorf("%v\n%s", err, out)
	}
}

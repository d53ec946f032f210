package measure

import (
	"cmp"
	"fmt"
	"runtime"
	"strings"

	"github.com/klauspost/cpuid/v2"

	"github.com/gmp/gmp"
)

// A Host is what a figure was measured on.
type Host struct {
	CPU       string `json:"cpu"`
	Cores     int    `json:"cores"`
	OS        string `json:"os"`
	Arch      string `json:"arch"`
	GoVersion string `json:"go"`
	Engine    string `json:"engine"`
}

// ThisHost describes the running process.
func ThisHost() Host {
	return Host{
		CPU:       cmp.Or(strings.TrimSpace(cpuid.CPU.BrandName), "unknown CPU"),
		Cores:     runtime.NumCPU(),
		OS:        runtime.GOOS,
		Arch:      runtime.GOARCH,
		GoVersion: runtime.Version(),
		Engine:    gmp.Engine(),
	}
}

func (h Host) String() string {
	return fmt.Sprintf("%s, %d cores, %s/%s, %s, %s engine", h.CPU, h.Cores, h.OS, h.Arch, h.GoVersion, h.Engine)
}

// DefaultScale is the scale at which the workloads take seconds and not minutes
// on this process's engine.
func DefaultScale() float64 {
	if gmp.Engine() == "portable" {
		return 0.02
	}
	return 1
}

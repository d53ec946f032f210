package measure

import (
	"context"
	"os"
	"time"

	"github.com/gmp/gmp"
)

// NewRuntime is gmp.New, except that the zero Policy means the default policy
// whatever GMPPOLICY says, so that no figure appears under the wrong name. It
// hides that variable for a moment, so it must not be called concurrently.
func NewRuntime(config gmp.Config) (*gmp.Runtime, error) {
	if policy, ok := os.LookupEnv("GMPPOLICY"); ok {
		os.Unsetenv("GMPPOLICY")
		defer os.Setenv("GMPPOLICY", policy)
	}
	return gmp.New(config)
}

// Shutdown ends a runtime whose programs have returned. If they left a task
// behind, it says so and does not hang.
func Shutdown(rt *gmp.Runtime) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	return rt.Shutdown(ctx)
}

package harness

import "testing"

func TestShortNameSkipsAMajorVersion(t *testing.T) {
	for pkg, want := range map[string]string{"example.com/ants/v2": "ants", "example.com/vault": "vault", "example.com/v": "v", "v2": "v2", "sort": "sort"} {
		if got := ShortName(pkg); got != want {
			t.Errorf("%s is %s, not %s", pkg, got, want)
		}
	}
}

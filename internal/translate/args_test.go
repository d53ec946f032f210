package translate

import (
	"fmt"
	"strings"
	"testing"
)

func TestArgsAreSortedAsTheGoCommandReadsThem(t *testing.T) {
	own := func(flag string) (is, takesValue bool) { return flag == "--seed", true }
	for _, c := range []struct {
		verb       Verb
		args, want string // own, shared, flags, patterns, rest
	}{
		{Run, "--seed 1 -tags a -x . --seed 2", "[--seed 1] [-tags=a] [-tags a -x] [.] [--seed 2]"},
		{Run, "a.go b.go c -d e.go", "[] [] [] [a.go b.go] [c -d e.go]"},
		{Build, "-o=out -trimpath ./a ./b", "[] [-trimpath=true] [-o=out -trimpath] [./a ./b] []"},
		{Test, "-v ./a ./b -run X --seed=1", "[--seed=1] [] [-v -run X] [./a ./b] []"},
		{Test, ". -seed 4 -short -args --seed 5", "[] [] [-seed 4 -short] [.] [-args --seed 5]"},
		{Test, "-race=false -vet=off", "[] [-race=false] [-race=false -vet=off] [] []"},
		{Test, ". -run", "-run needs a value"},
		{Test, "-test.trace=t.out", "-test.trace cannot be used"},
		{Build, "-gcflags=-N -gcflags ./a=-l -gcflags all=-B", "[] [-gcflags=all=-B] "},
	} {
		a, err := ParseArgs(c.verb, strings.Fields(c.args), own)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(a.Own, a.shared, a.flags, a.patterns, a.rest)
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%s %s\ngot  %s\nwant %s", c.verb, c.args, got, c.want)
		}
	}
}

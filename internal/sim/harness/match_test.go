package harness

import "testing"

func TestFilterSelectsAsGoTestDoes(t *testing.T) {
	for _, c := range []struct {
		run, skip, name string
		want            bool
	}{
		{"", "", "TestA/x", true},
		{"A", "", "TestA/x/y", true},
		{"A/x/y", "", "TestA/x", true},
		{"A/y", "", "TestA/x", false},
		{"A/y|B/x", "", "TestB/x", true},
		{"A/y|B/x", "", "TestA/x", false},
		{"A/(x|y)", "", "TestA/y", true},
		{"A/[/x]", "", "TestA/x", true},
		{"A/two words", "", "TestA/two_words", true},
		{"", "A/x", "TestA/x/y", false},
		{"", "A/x/y", "TestA/x", true},
	} {
		if got := (Filter{c.run, c.skip}).Selects(c.name); got != c.want {
			t.Errorf("-run %q -skip %q selects %s: %v", c.run, c.skip, c.name, got)
		}
	}
}

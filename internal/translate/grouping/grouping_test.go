package grouping

import (
	"strings"
	"testing"
)

func TestPatternsMatchAsTheGoCommandsDo(t *testing.T) {
	for pattern, paths := range map[string]map[string]bool{
		"a.b/c":     {"a.b/c": true, "axb/c": false, "a.b/c/d": false},
		"a/...":     {"a": true, "a/b/c": true, "ab": false},
		".../batch": {"a/b/batch": true, "a/batches": false},
	} {
		rules, err := Split("g=" + pattern + ",weight=3,cpu=0.5")
		if err != nil || rules[0].Weight != 3 || rules[0].CPU != 0.5 {
			t.Fatal(rules, err)
		}
		for path, want := range paths {
			if rules[0].Packages.MatchString(path) != want {
				t.Errorf("%s matches %s: %v", pattern, path, !want)
			}
		}
	}
}

func TestBadRulesSayWhy(t *testing.T) {
	for rules, want := range map[string]string{
		"g":                         "NAME=PATTERN",
		"g=./batch":                 "import path",
		"g=a,weight=0":              "weight is",
		"g=a,cpu=NaN":               "cpu is",
		"g=a,procs=1":               "unknown option",
		"g=a\nh=b":                  "line break",
		"g=a,weight=1 g=b,weight=2": "first named",
	} {
		if _, err := Join(strings.Split(rules, " ")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", rules, err)
		}
	}
}

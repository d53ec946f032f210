package translate

import (
	"bytes"
	"go/parser"
	"go/token"
	"testing"
)

func TestWhichLoopsGetACheck(t *testing.T) {
	const declarations = `package p
		const limit = 500
		type celsius int
		type reader interface{ abs(int) int }
		func twice(n int) int { return 2 * abs(n) }
		func abs(n int) int { return max(n, -n) }
		func sum(all []int) (n int) { for _, v := range all { n += v }; return n }
		func assembly(int) int
	`
	for loop, want := range map[string]int{
		"for i := 0; i < len(s); i++ { s[i] = twice(int(celsius(i))) }": 0,
		"for i := 0; i < len(s); i++ { s[i] = sum(s) }":                 1,
		"for i := 0; i < len(s); i++ { s[i] = assembly(i) }":            1,
		"for i := 0; i < len(s); i++ { s[i] = r.abs(i) }":               1,
		"for twice(s[0]) > 0 {}":                                        1,
		"for i := range limit { s[0] += i }":                            0,
		"for i := range limit << 10 { s[0] += i }":                      1,
		"for i := 0; i < s[0]; i++ { s[2*limit+i] = 0 }":                0,
		"for i := 0; i < s[0]; i++ { s[i%limit] = 0 }":                  1,
		"for i := range s[0] { m[i] = 0 }":                              1,
		"for range s[0] { s[1]++ }":                                     1,
		"for range s { for range s {} }":                                1,
	} {
		source := []byte(declarations + "func f(s []int, m map[int]int, r reader) {" + loop + "}")
		pkg := &checked{unit: unit{path: "p"}, plan: new(plan), fset: token.NewFileSet()}
		syntax, err := parser.ParseFile(pkg.fset, "p.go", source, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		files := []sourceFile{{text: source, syntax: syntax}}
		if err := pkg.check(files, nil, ""); err != nil {
			t.Fatal(err)
		}
		pkg.survey(files)
		edited, err := rewrite(pkg, syntax, source)
		if got := bytes.Count(edited, []byte(checkCall)); err != nil || got != want {
			t.Errorf("%s has %d checks, not %d: %v", loop, got, want, err)
		}
	}
}

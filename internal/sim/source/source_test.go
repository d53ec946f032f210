package source

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

func TestOperandIsNamedOnlyWhereItIsCertain(t *testing.T) {
	method := func(name string) func(*File, int) string {
		return func(f *File, line int) string { return f.Receiver(line, name) }
	}
	closed := func(f *File, line int) string { return f.Argument(line, "close") }
	loaded := func(f *File, line int) string { return f.Argument(line, "Load") }
	passed := func(f *File, line int) string { return f.Passed(line, "AfterFunc") }
	cases := func(f *File, line int) string { return strings.Join(f.Cases(line), "|") }
	arguments := func(f *File, line int) string { return strings.Join(f.CaseArguments(line), "|") }
	for _, c := range []struct {
		find       func(*File, int) string
		body, want string // the line that is asked about has a @, or is the first
	}{
		{method("Lock"), "c.mu.Lock()", "c.mu"},
		{method("Lock"), "s.shards[i%n].get(k).Lock() // b.Lock()", "s.shards[i%n].get(k)"},
		{method("Lock"), "x = y\n@v.(*T).Lock(); log(`a.Lock()`, \"\\\"b.Lock()\", '\"')", "v.(*T)"},
		{method("Lock"), "/* a\nb */ @é.Lock()", "é"},
		{method("Lock"), "a.Lock(); b.Lock()", ""},
		{method("Lock"), "lock(); b.Lock()", ""},
		{method("Lock"), "(*sync.Mutex).Lock(mu)", ""},
		{method("Lock"), "func() *T { return a }().Lock()", ""},
		{method("Lock"), "a.\n@mu.Lock()", ""},
		{method("Store"), "n.Store(m.Load() + 1)", "n"},
		{method("Add"), "defer busy.Add(-1)\n@return total.Add(1)", ""},
		{method("Add"), "defer busy.Add(-1)\n@total.Add(1)", "total"},
		{method("Done"), "go func() { defer wg.Done(); work(1) }()", "wg"},
		{closed, "close(s.quit)", "s.quit"},
		{closed, "close(<-chans)", ""},
		{loaded, "atomic.StoreInt32(&a, atomic.LoadInt32(&p.state))", "p.state"},
		{(*File).Sent, "out[i] <- <-in", "out[i]"},
		{(*File).Sent, "<-chans <- 1", ""},
		{(*File).Received, "out[i] <- <-in", "in"},
		{(*File).Received, "var c <-chan int = <-ctx.Done()", "ctx.Done()"},
		{(*File).Received, "return <-a + <-b", ""},
		{(*File).Received, "x := <-<-c", ""},
		{(*File).Received, "x := <-get(\n@<-c)", ""},
		{(*File).Ranged, "for job := range p.jobs {\n}", "p.jobs"},
		{(*File).Started, "go w.flush(a, b)", "w.flush"},
		{(*File).Started, "go func(i int) {\n}(i)", "func"},
		{passed, "time.AfterFunc(f(a, b), c.expire)", "c.expire"},
		{cases, "select {\ncase v, ok := <-a:\nselect { case <-x: }\ndefault:\n<-y\ncase b.c <- <-z:\ncase m[<-k] = <-time.After(d):\ncase (<-p):\n<-q\n}", "a|b.c|time.After(d)|"},
		{arguments, "gmp.Select(\na.SendCase(&v),\ngmp.DoneCase(ctx), t.C.RecvCase(nil, nil), gmp.RecvCase(c, nil, nil), other,\n)", "a|ctx.Done()|t.C||"},
		{arguments, "gmp.Select(cases...)", ""},
	} {
		before, _, marked := strings.Cut(c.body, "@")
		line := 3
		if marked {
			line += strings.Count(before, "\n")
		}
		f := parse("package p\nfunc f() {\n" + strings.Replace(c.body, "@", "", 1) + "\n}\n")
		if got := c.find(f, line); got != c.want || f.tokens == nil {
			t.Errorf("got %q, want %q, in\n%s", got, c.want, c.body)
		}
		if got := c.find(nil, line); got != "" {
			t.Errorf("got %q from no file", got)
		}
	}
}

func TestFileThatIsNewerThanTheProgramIsNotRead(t *testing.T) {
	_, self, _, _ := runtime.Caller(0)
	if first, _ := Read(self).Line(1); filepath.IsAbs(self) && first != "package source" {
		t.Errorf("this file begins with %q", first)
	}
	edited, later := filepath.Join(t.TempDir(), "edited.go"), linked().Add(time.Minute)
	if err := os.WriteFile(edited, []byte("package p\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := os.Chtimes(edited, later, later); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{edited, "source_test.go", filepath.Join(t.TempDir(), "gone.go")} {
		if Read(name) != nil {
			t.Errorf("%s was read", name)
		}
	}
}

package main

import (
	"os"
	"strings"
	"testing"
)

func Example() {
	main()
	// Output: 338350
}

func TestREADMEShowsThisProgram(t *testing.T) {
	read := func(name string) string {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		return strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	program := read("main.go")
	if program = program[strings.Index(program, "func main"):]; !strings.Contains(read("../../README.md"), program) {
		t.Errorf("the README does not contain:\n%s", program)
	}
}

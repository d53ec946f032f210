// Command user uses gmp, and a template, which makes the linker keep every exported method.
package main

import (
	"os"
	"text/template"

	"github.com/gmp/gmp"
)

func main() {
	template.Must(template.New("").Parse("{{.Stats}}")).Execute(os.Stdout, gmp.Default())
}

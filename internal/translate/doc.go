// Package translate runs ordinary Go on gmp, with the stock toolchain and without
// changing the user's files.
//
// The go command does the build, and runs each compile and link through gmp (toolexec.go).
// That edits a copy of each package's text (compile.go), the standard library's too:
//
//   - Most packages are translated: their goroutines, channels, locks and timers become calls
//     of package facade (rewrite*.go). Types guide the edits (check.go), but no type is ever printed.
//   - Those that gmp is itself built from stay native (treatment.go). They get only the
//     hooks, which are few and listed (hooks.go).
//   - Loops and recursion, in both, get a check that lets them give way (checks.go).
//
// Every line keeps its number (edits.go). The go command does not know that the result needs
// gmp's runtime. That is built beforehand, from source that this binary carries (runtime.go),
// and is added to what the compiler and linker are told of (importcfg.go).
//
// Whatever is not understood is refused. So that a mistake here cannot pass unseen, an
// edit that guesses at a type is one that fails to compile if the guess is wrong.
package translate

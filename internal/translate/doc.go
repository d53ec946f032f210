// Package translate runs ordinary Go on gmp, with the stock toolchain and without
// changing the user's files.
//
// It loads the program (load.go), and edits the text of each file outside the standard
// library so that it calls package facade (rewrite*.go). Types guide the edits, but no
// type is ever printed, and every line keeps its number (edits.go). The go command gets
// the result as an overlay, with a go.mod that also supplies the runtime (modules.go),
// whose source this binary carries (runtime.go).
//
// Whatever is not understood is refused. So that a mistake here cannot pass unseen, an
// edit that guesses at a type is one that fails to compile if the guess is wrong.
package translate

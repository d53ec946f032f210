// Package shipped carries package gmp's source to the gmp command, which builds it
// into translated programs. Only a package's own folder can embed its files, but gmp
// must neither export them nor add them to its users' binaries.
//
// So they are reached through an unexported method, which the linker drops, with
// all that it refers to, from a program that does not call Root.
package shipped

import "embed"

type holder interface{ Files() embed.FS }

type lazy[H holder] struct{}

func (lazy[H]) files() embed.FS {
	var h H
	return h.Files()
}

var root interface{ files() embed.FS }

// Offer is called by package gmp.
func Offer[H holder]() { root = lazy[H]{} }

// Root returns the files of packages gmp and parallel. The program must import the first.
func Root() embed.FS { return root.files() }

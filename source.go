package gmp

import (
	"embed"

	"github.com/gmp/gmp/internal/shipped"
)

// sourceFiles is linked into the gmp command only; package shipped says how.
//
//go:embed *.go parallel/*.go
var sourceFiles embed.FS

type source struct{}

func (source) Files() embed.FS { return sourceFiles }

func init() { shipped.Offer[source]() }

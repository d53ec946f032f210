package translate

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"slices"
)

// A piece is part of an edit's result: new text, or a span of the source with its own
// edits applied. An empty span puts the text that follows on that span's line.
type piece struct {
	text     string
	from, to token.Pos
}

func text(format string, args ...any) piece { return piece{text: fmt.Sprintf(format, args...)} }
func span(from, to token.Pos) piece         { return piece{from: from, to: to} }
func whole(n ast.Node) piece                { return span(n.Pos(), n.End()) }
func lineOf(p token.Pos) piece              { return span(p, p) }

// An edit replaces some source. Edits nest, and each is applied once. So one can wrap
// what it replaces, and of two with the same extent the first is the outer.
type edit struct {
	from, to token.Pos
	pieces   []piece
	applied  bool
}

// An editor rewrites one file. New text holds no newline, and a line directive
// precedes any source that has moved to another line.
type editor struct {
	file   *token.File
	source []byte
	edits  []*edit
	out    bytes.Buffer
	line   int // of the source, that the end of out counts as
}

func (e *editor) replace(from, to token.Pos, pieces ...piece) {
	e.edits = append(e.edits, &edit{from: from, to: to, pieces: pieces})
}

func (e *editor) replaceNode(n ast.Node, pieces ...piece) { e.replace(n.Pos(), n.End(), pieces...) }

// render returns the edited file, without any byte-order mark.
func (e *editor) render() []byte {
	slices.SortStableFunc(e.edits, func(a, b *edit) int {
		return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(b.to, a.to))
	})
	e.line = 1
	start := len(e.source) - len(bytes.TrimPrefix(e.source, []byte("\uFEFF")))
	e.renderSpan(e.file.Pos(start), e.file.Pos(len(e.source)))
	return e.out.Bytes()
}

func (e *editor) renderSpan(from, to token.Pos) {
	first, _ := slices.BinarySearchFunc(e.edits, from, func(x *edit, p token.Pos) int { return cmp.Compare(x.from, p) })
	for _, x := range e.edits[first:] {
		if x.from >= to {
			break
		}
		if x.applied || x.from < from || x.to > to {
			continue
		}
		e.copy(from, x.from)
		x.applied, from = true, x.to
		for _, p := range x.pieces {
			if e.out.WriteString(p.text); p.from.IsValid() {
				e.renderSpan(p.from, p.to)
			}
		}
	}
	e.copy(from, to)
}

func (e *editor) copy(from, to token.Pos) {
	if line := e.file.PositionFor(from, false).Line; line != e.line {
		at := e.file.Position(from)
		fmt.Fprintf(&e.out, " /*line :%d:%d*/", at.Line, max(at.Column, 1))
		e.line = line
	}
	copied := e.source[e.file.Offset(from):e.file.Offset(to)]
	e.out.Write(copied)
	e.line += bytes.Count(copied, []byte("\n"))
}

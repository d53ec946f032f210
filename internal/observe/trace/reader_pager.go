package trace

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
)

const (
	pageSize    = 4 << 10
	cachedPages = 256 // guessed
	allPages    = math.MaxInt64
)

// A pager is a run of bytes of any length, of which only a few pages are in
// memory. The rest are in a file: one that it was given to read, or a temporary
// one, which it makes when a changed page first has to make room.
type pager struct {
	limit   int64
	slots   []*page // page n can only be in slot n%limit
	backing io.ReaderAt
	temp    *os.File
	linked  bool  // temp still has its name
	err     error // the first; after it, pages may hold anything
}

type page struct {
	number int64
	dirty  bool
	data   *[pageSize]byte
}

// load returns a page, which is valid until the next call. What has never been
// written is zero.
func (p *pager) load(number int64) *page {
	i := number % p.limit
	for int64(len(p.slots)) <= i {
		p.slots = append(p.slots, nil)
	}
	pg := p.slots[i]
	switch {
	case pg == nil:
		pg = &page{data: new([pageSize]byte)}
		p.slots[i] = pg
	case pg.number == number:
		return pg
	case pg.dirty && p.temp == nil:
		p.createTemp()
		return p.load(number)
	case pg.dirty:
		_, err := p.temp.WriteAt(pg.data[:], pg.number*pageSize)
		p.fail(err)
	}
	pg.number, pg.dirty = number, false
	if p.backing != nil {
		n, err := p.backing.ReadAt(pg.data[:], number*pageSize)
		clear(pg.data[n:])
		p.fail(err)
	}
	return pg
}

// edit is load for a page that is about to change.
func (p *pager) edit(number int64) *page {
	pg := p.load(number)
	pg.dirty = true
	return pg
}

// createTemp falls back on memory. Pages are first written in order, so all are
// below the old limit, and keep their slots under the new one.
func (p *pager) createTemp() {
	temp, err := os.CreateTemp("", "gmp-view-")
	if err != nil {
		p.limit = allPages
		return
	}
	// With no name, it goes however the program ends. Windows refuses until it is closed.
	p.linked = os.Remove(temp.Name()) != nil
	p.temp, p.backing = temp, temp
}

func (p *pager) fail(err error) {
	if p.err != nil || err == nil || err == io.EOF {
		return
	}
	p.err = err
	if p.temp != nil {
		p.err = fmt.Errorf("a trace this long needs temporary files: %w", err)
	}
}

func (p *pager) close() error {
	if p.temp == nil {
		return nil
	}
	err := p.temp.Close()
	if p.linked {
		err = errors.Join(err, os.Remove(p.temp.Name()))
	}
	return err
}

// A cursor reads or writes a pager's bytes in order. It never reaches an end.
type cursor struct {
	pager  *pager
	offset int64
}

func (c *cursor) Read(b []byte) (int, error) {
	pg := c.pager.load(c.offset / pageSize)
	if c.pager.err != nil {
		return 0, c.pager.err
	}
	n := copy(b, pg.data[c.offset%pageSize:])
	c.offset += int64(n)
	return n, nil
}

func (c *cursor) Write(b []byte) (int, error) {
	for rest := b; len(rest) > 0; {
		n := copy(c.pager.edit(c.offset / pageSize).data[c.offset%pageSize:], rest)
		c.offset, rest = c.offset+int64(n), rest[n:]
	}
	return len(b), c.pager.err
}

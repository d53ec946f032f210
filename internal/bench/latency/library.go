package latency

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"math/rand/v2"
	"regexp"
	"slices"

	"golang.org/x/crypto/bcrypt"
)

// A library is work that stays inside other people's code, and so never calls gmp.
type library struct {
	name    string
	size    int // for a job of 100 to 300 ms
	prepare func(size int) (job, error)
}

// A job computes once and checks its result. Several goroutines may call it at once.
type job func() error

var libraries = []library{
	{"gzip", 100_000, checked(newArchive)},
	{"png", 800, checked(newPicture)},
	{"json", 60_000, checked(newDocument)},
	{"regexp", 60_000, checked(newAccessLog)},
	{"sort", 1_500_000, checked(newShuffle)},
	{"bcrypt", 11, checked(newLogin)},
}

// LibraryJob returns a function that does the named work once, and checks its result.
func LibraryJob(name string) (func() error, error) {
	for _, l := range libraries {
		if l.name == name {
			return l.prepare(l.size)
		}
	}
	return nil, fmt.Errorf("no library is called %q", name)
}

// A problem is an input whose right answer is known. Its methods only read it.
type problem[Answer any] interface {
	solve() (Answer, error)
	check(Answer) error
}

func checked[P problem[Answer], Answer any](pose func(size int) (P, error)) func(int) (job, error) {
	return func(size int) (job, error) {
		p, err := pose(size)
		if err != nil {
			return nil, err
		}
		return func() error {
			answer, err := p.solve()
			if err != nil {
				return err
			}
			return p.check(answer)
		}, nil
	}
}

// seeded makes the same numbers for every row and every run.
func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// An archive is a log, to be compressed.
type archive []byte

func newArchive(lines int) (archive, error) {
	l, err := newAccessLog(lines)
	return l.text, err
}

func (a archive) solve() ([]byte, error) {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := w.Write(a)
	err = errors.Join(err, w.Close())
	return out.Bytes(), err
}

func (a archive) check(compressed []byte) error {
	r, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return err
	}
	if back, err := io.ReadAll(r); err != nil || !bytes.Equal(back, a) {
		return errors.Join(errors.New("the archive does not expand to its source"), err)
	}
	return nil
}

// A picture is encoded as a PNG.
type picture struct {
	source  *image.RGBA
	encoded []byte // decoded once, so that a job's check is only a comparison
}

func newPicture(side int) (*picture, error) {
	p, random := &picture{source: image.NewRGBA(image.Rect(0, 0, side, side))}, seeded()
	for i := range side * side {
		// Gradients with grain, to compress as a photograph does.
		x, y, grain := i%side, i/side, random.IntN(8)
		copy(p.source.Pix[4*i:], []byte{byte(x + grain), byte(y + grain), byte(x + y), 255})
	}
	var err error
	if p.encoded, err = p.solve(); err != nil {
		return nil, err
	}
	decoded, err := png.Decode(bytes.NewReader(p.encoded))
	if err != nil {
		return nil, err
	}
	if rgba, ok := decoded.(*image.RGBA); !ok || !bytes.Equal(rgba.Pix, p.source.Pix) {
		return nil, errors.New("the PNG does not decode to its source")
	}
	return p, nil
}

func (p *picture) solve() ([]byte, error) {
	var out bytes.Buffer
	err := png.Encode(&out, p.source)
	return out.Bytes(), err
}

func (p *picture) check(encoded []byte) error {
	if !bytes.Equal(encoded, p.encoded) {
		return errors.New("the PNG differs from the one that was decoded")
	}
	return nil
}

// A document is marshalled as JSON, and unmarshalled.
type document []order

func newDocument(orders int) (document, error) { return firstOrders(orders), nil }

func (d document) solve() (back document, err error) {
	text, err := json.Marshal(d)
	if err == nil {
		err = json.Unmarshal(text, &back)
	}
	return back, err
}

func (d document) check(back document) error {
	if !slices.EqualFunc(d, back, order.equal) {
		return errors.New("the document changed on its way through JSON")
	}
	return nil
}

// An accessLog is searched for the requests that failed.
type accessLog struct {
	text    []byte
	failure *regexp.Regexp
	planted [][]byte
}

func newAccessLog(lines int) (*accessLog, error) {
	l, random := &accessLog{failure: regexp.MustCompile(`(?:GET|POST) /[a-z]+/\d+ 5\d\d`)}, seeded()
	for i := range lines {
		request := fmt.Appendf(nil, "%s /orders/%d ", []string{"GET", "POST"}[random.IntN(2)], random.IntN(1e6))
		if i%50 == 0 {
			request = append(request, "503"...)
			l.planted = append(l.planted, request)
		} else {
			request = append(request, "200"...)
		}
		l.text = fmt.Appendf(l.text, "customer-%d %s %d bytes in %d ms\n", random.IntN(1e4), request, random.IntN(1e5), random.IntN(100))
	}
	return l, nil
}

func (l *accessLog) solve() ([][]byte, error) { return l.failure.FindAll(l.text, -1), nil }

func (l *accessLog) check(found [][]byte) error {
	if !slices.EqualFunc(found, l.planted, bytes.Equal) {
		return fmt.Errorf("the %d matches are not the %d that were planted", len(found), len(l.planted))
	}
	return nil
}

// A shuffle is the numbers below its length, to be sorted.
type shuffle []int

func newShuffle(n int) (shuffle, error) { return seeded().Perm(n), nil }

func (s shuffle) solve() ([]int, error) {
	sorted := slices.Clone(s)
	slices.Sort(sorted)
	return sorted, nil
}

func (s shuffle) check(sorted []int) error {
	if len(sorted) != len(s) {
		return fmt.Errorf("sorting %d numbers gave %d", len(s), len(sorted))
	}
	for i, n := range sorted {
		if n != i {
			return fmt.Errorf("sorting put %d in place %d", n, i)
		}
	}
	return nil
}

// A login is a password, to be verified against its bcrypt hash.
type login struct{ password, hash []byte }

func newLogin(cost int) (l login, err error) {
	l.password = []byte("correct horse battery staple")
	l.hash, err = bcrypt.GenerateFromPassword(l.password, cost)
	return l, err
}

func (l login) solve() (accepted bool, err error) {
	err = bcrypt.CompareHashAndPassword(l.hash, l.password)
	if errors.Is(err, bcrypt.ErrMismatchedHashAndPassword) {
		return false, nil
	}
	return err == nil, err
}

func (login) check(accepted bool) error {
	if !accepted {
		return errors.New("the right password was refused")
	}
	return nil
}

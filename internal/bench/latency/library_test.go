package latency

import (
	"sync"
	"testing"

	"github.com/gmp/gmp/internal/verify/rig"
)

// spoiled is a problem whose library gets it wrong.
type spoiled[Answer any] struct {
	problem[Answer]
	spoil func(Answer) Answer
}

func (s spoiled[Answer]) solve() (Answer, error) {
	answer, err := s.problem.solve()
	return s.spoil(answer), err
}

func checksItsResult[P problem[Answer], Answer any](pose func(int) (P, error), size int, spoil func(Answer) Answer) func(*testing.T) {
	return func(t *testing.T) {
		right, err := checked(pose)(size)
		rig.Check(t, err)
		var running sync.WaitGroup
		for range 2 {
			running.Go(func() {
				if err := right(); err != nil {
					t.Error(err)
				}
			})
		}
		running.Wait()

		wrong, err := checked(func(size int) (spoiled[Answer], error) {
			p, err := pose(size)
			return spoiled[Answer]{p, spoil}, err
		})(size)
		rig.Check(t, err)
		if wrong() == nil {
			t.Error("a wrong result passed")
		}
	}
}

func TestJobsPassRightResultsAndFailWrongOnes(t *testing.T) {
	t.Run("gzip", checksItsResult(newArchive, 10, func(b []byte) []byte { b[len(b)/2]++; return b }))
	t.Run("png", checksItsResult(newPicture, 16, func(b []byte) []byte { b[len(b)/2]++; return b }))
	t.Run("json", checksItsResult(newDocument, 10, func(d document) document { d[7].Cents++; return d }))
	t.Run("regexp", checksItsResult(newAccessLog, 200, func(found [][]byte) [][]byte { return found[1:] }))
	t.Run("sort", checksItsResult(newShuffle, 100, func(s []int) []int { s[3], s[4] = s[4], s[3]; return s }))
	t.Run("short sort", checksItsResult(newShuffle, 100, func(s []int) []int { return s[:99] }))
	t.Run("bcrypt", checksItsResult(newLogin, 4, func(accepted bool) bool { return !accepted }))
}

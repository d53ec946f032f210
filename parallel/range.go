package parallel

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/gmp/gmp/internal/sched"
)

type none = struct{}

// For calls f(i) for each i from lo up to but not including hi, in no set order. It
// returns the first error, or ctx.Err if ctx is done first; some calls are then not
// made. It returns only when every call that began has ended.
//
// At most one call for each processor is in progress. For calls that mostly wait, use
// [Stream] or gmp.Map.
func For(ctx context.Context, lo, hi int, f func(i int) error) error {
	mustHave(f != nil, "For")
	return each(ctx, lo, hi, func(_ none, lo int, quota *sched.Quota) (_ none, n int32, _ error) {
		for ; n < quota.Load(); n++ {
			if err := f(lo + int(n)); err != nil {
				return none{}, n, err
			}
		}
		return
	})
}

// ForSlice is [For] over the items of a slice, which f may change.
func ForSlice[T any](ctx context.Context, items []T, f func(item *T) error) error {
	mustHave(f != nil, "ForSlice")
	return each(ctx, 0, len(items), func(_ none, lo int, quota *sched.Quota) (_ none, n int32, _ error) {
		for rest := items[lo:]; n < quota.Load(); n++ {
			if err := f(&rest[n]); err != nil {
				return none{}, n, err
			}
		}
		return
	})
}

// ForSpans is [For], but f makes the calls from its lo up to its hi in a loop of its own. That
// saves a call, about a nanosecond, for each index.
func ForSpans(ctx context.Context, lo, hi int, f func(lo, hi int) error) error {
	mustHave(f != nil, "ForSpans")
	return each(ctx, lo, hi, inSpans(func(_ none, lo, hi int) (none, error) { return none{}, f(lo, hi) }))
}

// inSpans divides a batch, so that little of it is stranded if the calls turn slow.
func inSpans[R any](f func(acc R, lo, hi int) (R, error)) batch[R] {
	const spans, longest = 16, 512
	return func(acc R, lo int, quota *sched.Quota) (_ R, n int32, err error) {
		for most := quota.Load(); n < most; most = quota.Load() {
			end := min(n+min(most/spans+1, longest), most)
			if acc, err = f(acc, lo+int(n), lo+int(end)); err != nil {
				break
			}
			n = end
		}
		return acc, n, err
	}
}

func each(ctx context.Context, lo, hi int, b batch[none]) error {
	return (&loop[none]{ctx: ctx, batch: b}).run(lo, hi)
}

// Map returns f(lo), f(lo+1), and so on up to but not including hi. Errors are as for
// [For], and come with no results.
func Map[R any](ctx context.Context, lo, hi int, f func(i int) (R, error)) ([]R, error) {
	mustHave(f != nil, "Map")
	return collect(ctx, lo, hi, func(results []R, from int, quota *sched.Quota) (_ []R, n int32, err error) {
		for rest := results[from-lo:]; n < quota.Load(); n++ {
			if rest[n], err = f(from + int(n)); err != nil {
				break
			}
		}
		return results, n, err
	})
}

// MapSlice is [Map] over the items of a slice.
func MapSlice[T, R any](ctx context.Context, items []T, f func(item T) (R, error)) ([]R, error) {
	mustHave(f != nil, "MapSlice")
	return collect(ctx, 0, len(items), func(results []R, lo int, quota *sched.Quota) (_ []R, n int32, err error) {
		for in, out := items[lo:], results[lo:]; n < quota.Load(); n++ {
			if out[n], err = f(in[n]); err != nil {
				break
			}
		}
		return results, n, err
	})
}

func collect[R any](ctx context.Context, lo, hi int, b batch[[]R]) ([]R, error) {
	results := make([]R, max(hi, lo)-lo)
	if err := (&loop[[]R]{ctx: ctx, batch: b, identity: results}).run(lo, hi); err != nil {
		return nil, err
	}
	return results, nil
}

// Reduce combines f(lo), f(lo+1), and so on up to but not including hi. It keeps their
// order but not their grouping, so combine must be associative, and leave a value as it
// is when given identity. (Floating-point addition is not quite, so a sum may differ from run
// to run.) Every worker starts from the same identity, so combine must not write to what that
// refers to, such as a map or a slice's spare capacity. Errors are as for [For].
func Reduce[R any](ctx context.Context, lo, hi int, identity R, f func(i int) (R, error), combine func(a, b R) R) (R, error) {
	mustHave(f != nil && combine != nil, "Reduce")
	return fold(ctx, lo, hi, identity, combine, func(acc R, lo int, quota *sched.Quota) (_ R, n int32, _ error) {
		for ; n < quota.Load(); n++ {
			v, err := f(lo + int(n))
			if err != nil {
				return acc, n, err
			}
			acc = combine(acc, v)
		}
		return acc, n, nil
	})
}

// ReduceSlice is [Reduce] over the items of a slice.
func ReduceSlice[T, R any](ctx context.Context, items []T, identity R, f func(item T) (R, error), combine func(a, b R) R) (R, error) {
	mustHave(f != nil && combine != nil, "ReduceSlice")
	return fold(ctx, 0, len(items), identity, combine, func(acc R, lo int, quota *sched.Quota) (_ R, n int32, _ error) {
		for rest := items[lo:]; n < quota.Load(); n++ {
			v, err := f(rest[n])
			if err != nil {
				return acc, n, err
			}
			acc = combine(acc, v)
		}
		return acc, n, nil
	})
}

// ReduceSpans is [Reduce], but f gives the result for all of the indexes from its lo up to its hi.
func ReduceSpans[R any](ctx context.Context, lo, hi int, identity R, f func(lo, hi int) (R, error), combine func(a, b R) R) (R, error) {
	mustHave(f != nil && combine != nil, "ReduceSpans")
	return fold(ctx, lo, hi, identity, combine, inSpans(func(acc R, lo, hi int) (R, error) {
		v, err := f(lo, hi)
		if err != nil {
			return acc, err
		}
		return combine(acc, v), nil
	}))
}

func fold[R any](ctx context.Context, lo, hi int, identity R, combine func(a, b R) R, b batch[R]) (R, error) {
	l := &loop[R]{ctx: ctx, batch: b, identity: identity, folds: true}
	if err := l.run(lo, hi); err != nil {
		return *new(R), err
	}
	slices.SortFunc(l.parts, func(a, b part[R]) int { return cmp.Compare(a.lo, b.lo) })
	acc := identity
	wrapPanic(func() {
		for _, p := range l.parts {
			acc = combine(acc, p.acc)
		}
	})
	return acc, nil
}

// errFound ends a search as an error would.
var errFound = errors.New("found")

// Find returns the least i, from lo up to but not including hi, for which f is true, and
// whether there is one. The answer is that of a plain loop: an error from f counts only if it
// comes at a lower index, though f may be called for some higher ones. If ctx is done before
// the answer is known, Find returns ctx.Err.
func Find(ctx context.Context, lo, hi int, f func(i int) (bool, error)) (index int, found bool, err error) {
	mustHave(f != nil, "Find")
	return search(ctx, lo, hi, func(_ none, lo int, quota *sched.Quota) (_ none, n int32, _ error) {
		for ; n < quota.Load(); n++ {
			if match, err := f(lo + int(n)); match || err != nil {
				return none{}, n, cmp.Or(err, errFound)
			}
		}
		return
	})
}

// FindSlice is [Find] over the items of a slice.
func FindSlice[T any](ctx context.Context, items []T, f func(item T) (bool, error)) (index int, found bool, err error) {
	mustHave(f != nil, "FindSlice")
	return search(ctx, 0, len(items), func(_ none, lo int, quota *sched.Quota) (_ none, n int32, _ error) {
		for rest := items[lo:]; n < quota.Load(); n++ {
			if match, err := f(rest[n]); match || err != nil {
				return none{}, n, cmp.Or(err, errFound)
			}
		}
		return
	})
}

func search(ctx context.Context, lo, hi int, b batch[none]) (index int, found bool, err error) {
	l := &loop[none]{ctx: ctx, batch: b, searches: true}
	if err = l.run(lo, hi); err != errFound {
		return 0, false, err
	}
	return l.failure, true, nil
}

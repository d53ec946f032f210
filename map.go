package gmp

import "context"

// Map calls f for each item, in a [Scope] with the given config, and returns the
// results in the items' order. The error is that of [Scope.Wait]. Even then there
// is a result for each item: what f returned, or zero if it was not called.
//
// Each call is a task. For calls that are brief and never wait, [For] is cheaper.
func Map[T, R any](ctx context.Context, config ScopeConfig, items []T, f func(context.Context, T) (R, error)) ([]R, error) {
	mustHave(f != nil, "Map")
	results := make([]R, len(items))
	s := NewScope(ctx, config)
	for i, item := range items {
		call := func(ctx context.Context) (err error) {
			results[i], err = f(ctx, item)
			return err
		}
		// Submit's error comes back from Wait.
		if s.Submit(ctx, call) != nil && s.ctx.Err() != nil {
			break
		}
	}
	return results, s.Wait()
}

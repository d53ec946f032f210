// Package spare keeps one reusable value of each type. A stack has a Set, which
// is how waiting on a channel of any element type avoids allocating.
package spare

// A Set is a list, most recently used first. Its zero value is empty.
type Set struct {
	first interface{ rest() *Set }
}

type item[T any] struct {
	value T
	next  Set
}

func (i *item[T]) rest() *Set { return &i.next }

// Of returns s's value of type T, which is zero the first time.
func Of[T any](s *Set) *T {
	if i, ok := s.first.(*item[T]); ok {
		return &i.value
	}
	return promote[T](s)
}

func promote[T any](s *Set) *T {
	var found *item[T]
	for at := s; at.first != nil; at = at.first.rest() {
		if i, ok := at.first.(*item[T]); ok {
			found, *at = i, i.next
			break
		}
	}
	if found == nil {
		found = new(item[T])
	}
	found.next, s.first = *s, found
	return &found.value
}

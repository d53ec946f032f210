package parallel_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/gmp/gmp/parallel"
)

type tree struct {
	value       int
	left, right *tree
}

func sum(r *parallel.Recursion[*tree, int], t *tree) int {
	if t == nil {
		return 0
	}
	r.Fork(t.right)
	return t.value + sum(r, t.left) + r.Join()
}

func ExampleRecurse() {
	t := &tree{1, &tree{2, nil, &tree{3, nil, nil}}, &tree{4, nil, nil}}
	fmt.Println(parallel.Recurse(sum, t))
	// Output: 10
}

func ExampleReduce() {
	square := func(i int) (int, error) { return i * i, nil }
	add := func(a, b int) int { return a + b }
	fmt.Println(parallel.Reduce(context.Background(), 1, 101, 0, square, add))
	// Output: 338350 <nil>
}

func ExampleStream() {
	words := strings.FieldsSeq("results come in order")
	shout := func(_ context.Context, word string) (string, error) { return strings.ToUpper(word), nil }
	for word, err := range parallel.Stream(context.Background(), parallel.StreamConfig{}, words, shout) {
		fmt.Println(word, err)
	}
	// Output:
	// RESULTS <nil>
	// COME <nil>
	// IN <nil>
	// ORDER <nil>
}

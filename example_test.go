package gmp_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/gmp/gmp"
)

func ExampleRuntime() {
	rt, err := gmp.New(gmp.Config{Procs: 4})
	if err != nil {
		log.Fatal(err)
	}
	rt.Go(func() {
		gmp.Select(gmp.DoneCase(rt.Context()))
		fmt.Println("told to stop")
	})
	fmt.Println(rt.Shutdown(context.Background()))
	// Output:
	// told to stop
	// <nil>
}

func ExampleSelect() {
	words := gmp.NewChan[string](0)
	gmp.Go(func() { words.Send("hello") })

	var word string
	switch gmp.Select(words.RecvCase(&word, nil), gmp.After(time.Hour).RecvCase(nil, nil)) {
	case 0:
		fmt.Println(word)
	case 1:
		fmt.Println("timed out")
	}
	// Output: hello
}

func ExampleJoin() {
	var fib func(int) int
	fib = func(n int) int {
		if n < 2 {
			return n
		}
		var a, b int
		gmp.Join(func() { a = fib(n - 1) }, func() { b = fib(n - 2) })
		return a + b
	}
	fmt.Println(fib(12))
	// Output: 144
}

func ExampleFor() {
	squares := make([]int, 5)
	gmp.For(0, len(squares), func(i int) { squares[i] = i * i })
	fmt.Println(squares)
	// Output: [0 1 4 9 16]
}

func ExampleGroup() {
	rt, err := gmp.New(gmp.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer rt.Shutdown(context.Background())

	// A tenth of the root group's share when both are busy, and everything when not.
	exports, err := rt.NewGroup(gmp.GroupConfig{Name: "exports", Weight: 10, MaxActive: 4})
	if err != nil {
		log.Fatal(err)
	}
	err = exports.Run(context.Background(), func() error {
		for row := range 3 {
			fmt.Println("row", row)
			gmp.Checkpoint()
		}
		return nil
	})
	fmt.Println(err)
	// Output:
	// row 0
	// row 1
	// row 2
	// <nil>
}

package gmp_test

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"strconv"
	"strings"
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

func ExampleRecvCase() {
	jobs, reloads := gmp.NewChan[string](0), make(chan int)
	go func() {
		jobs.Send("resize")
		reloads <- 2
	}()
	var job string
	var version int
	for range 2 {
		switch gmp.Select(jobs.RecvCase(&job, nil), gmp.RecvCase(reloads, &version, nil)) {
		case 0:
			fmt.Println("job:", job)
		case 1:
			fmt.Println("settings:", version)
		}
	}
	// Output:
	// job: resize
	// settings: 2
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

func ExampleScope() {
	s := gmp.NewScope(context.Background(), gmp.ScopeConfig{Limit: 1})
	for _, text := range []string{"1", "two", "3", "4"} {
		s.Go(func(context.Context) error {
			_, err := strconv.Atoi(text)
			return err
		})
	}
	fmt.Println(s.Wait())
	fmt.Println(s.Dropped(), "never ran")
	// Output:
	// strconv.Atoi: parsing "two": invalid syntax
	// 2 never ran
}

// A group's limits are shared by every scope that is placed in it.
func ExampleScope_Submit() {
	ctx := context.Background()
	database, err := gmp.Default().NewGroup(gmp.GroupConfig{Name: "database", MaxActive: 10, MaxQueued: 20})
	if err != nil {
		log.Fatal(err)
	}
	defer database.Close()

	s := gmp.NewScope(ctx, gmp.ScopeConfig{Group: database})
	for range 100 {
		query := func(context.Context) error { return nil }
		if s.Submit(ctx, query) != nil { // waits while 20 are queued
			break
		}
	}
	fmt.Println(s.Wait(), database.Stats().Spawned)
	// Output: <nil> 100
}

func ExampleAsync() {
	ctx := context.Background()
	s := gmp.NewScope(ctx, gmp.ScopeConfig{})
	name := gmp.Async(s, func(context.Context) (string, error) { return "gopher", nil })
	greeting := gmp.Async(s, func(ctx context.Context) (string, error) {
		who, err := name.Wait(ctx)
		return "hello, " + who, err
	})
	if err := s.Wait(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(greeting.Wait(ctx))
	// Output: hello, gopher <nil>
}

// Futures sent through a channel give a stream's results in order.
func ExampleAsync_stream() {
	ctx := context.Background()
	s := gmp.NewScope(ctx, gmp.ScopeConfig{})
	results := gmp.NewChan[*gmp.Future[string]](2) // how far work may run ahead
	s.Go(func(ctx context.Context) error {
		for {
			result, ok, err := results.RecvContext(ctx)
			if !ok {
				return err
			}
			word, err := result.Wait(ctx)
			if err != nil {
				return err
			}
			fmt.Println(word)
		}
	})
	for word := range strings.FieldsSeq("task machine processor") {
		result := gmp.Async(s, func(context.Context) (string, error) { return strings.ToUpper(word), nil })
		if results.SendContext(s.Context(), result) != nil {
			break
		}
	}
	results.Close()
	if err := s.Wait(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// TASK
	// MACHINE
	// PROCESSOR
}

func ExampleMap() {
	numbers, err := gmp.Map(context.Background(), gmp.ScopeConfig{Limit: 2}, []string{"3", "1", "2"},
		func(_ context.Context, text string) (int, error) { return strconv.Atoi(text) })
	fmt.Println(numbers, err)
	// Output: [3 1 2] <nil>
}

func ExampleCheckpointWriter() {
	err := gmp.Default().Run(context.Background(), func() error {
		compressed := gzip.NewWriter(io.Discard)
		rows := json.NewEncoder(gmp.CheckpointWriter(compressed))
		for id := range 1000 {
			if err := rows.Encode(map[string]int{"id": id}); err != nil {
				return err
			}
		}
		return compressed.Close()
	})
	fmt.Println(err)
	// Output: <nil>
}

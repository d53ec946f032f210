package gmphttp_test

import (
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmphttp"
)

func ExampleMiddleware() {
	plans := map[string]*gmp.Group{}
	for name, weight := range map[string]int{"free": 100, "paid": 900} {
		g, err := gmp.Default().NewGroup(gmp.GroupConfig{
			Name:          name,
			Weight:        weight,
			Preempt:       true,        // handlers call libraries, which never checkpoint
			MaxQueueDelay: time.Second, // refuse a request that would wait longer
		})
		if err != nil {
			log.Fatal(err)
		}
		defer g.Close()
		plans[name] = g
	}
	byPlan := gmphttp.Middleware(func(r *http.Request) *gmp.Group {
		if r.Host == "paid.example.com" {
			return plans["paid"]
		}
		return plans["free"]
	})
	handler := byPlan(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "hello") }))

	response := httptest.NewRecorder()
	handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "http://paid.example.com/", nil))
	fmt.Println(response.Body, plans["paid"].Stats().Spawned, plans["free"].Stats().Spawned)
	// Output: hello 1 0
}

func ExampleConfig() {
	api, err := gmp.Default().NewGroup(gmp.GroupConfig{Name: "api", Preempt: true, MaxQueueDelay: time.Second})
	if err != nil {
		log.Fatal(err)
	}
	handler := gmphttp.Config{
		Pick:       func(*http.Request) *gmp.Group { return api },
		RetryAfter: 5 * time.Second,
		Refuse: func(w http.ResponseWriter, _ *http.Request, err error) {
			if errors.Is(err, gmp.ErrFull) {
				http.Error(w, "slow down", http.StatusTooManyRequests)
			} else {
				http.Error(w, "try another server", http.StatusServiceUnavailable)
			}
		},
	}.Wrap(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "hello") }))

	get := func() {
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/", nil))
		fmt.Print(response.Code, " ", response.Body)
	}
	get()
	api.Close()
	get()
	// Output:
	// 200 hello
	// 503 try another server
}

package gmphttp_test

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmphttp"
)

func ExampleMiddleware() {
	plans := map[string]*gmp.Group{}
	for name, weight := range map[string]int{"free": 100, "paid": 900} {
		g, err := gmp.Default().NewGroup(gmp.GroupConfig{Name: name, Weight: weight, MaxActive: 64, MaxQueued: 256})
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

// Package gmphttp runs net/http handlers in gmp groups, so that tenants or routes
// have their own shares, limits and accounts.
//
// Give a group that serves requests both of these options:
//
//	api, err := rt.NewGroup(gmp.GroupConfig{
//		Name:          "api",
//		Preempt:       true,
//		MaxQueueDelay: 100 * time.Millisecond,
//	})
//	...
//	inAPI := gmphttp.Middleware(func(*http.Request) *gmp.Group { return api })
//	http.ListenAndServe(addr, inAPI(mux))
//
// Handlers call libraries, and a library never calls [gmp.Checkpoint]. Without
// Preempt, a long call to one keeps its processor while other requests wait.
//
// MaxQueueDelay sheds load: a request that would wait longer to start is refused, and
// told when to retry. With neither it nor MaxQueued, the queue has no bound.
//
// [Config] changes how a refusal is answered, and [Debug] shows what a runtime is doing.
package gmphttp

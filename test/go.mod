module github.com/gmp/gmp/test

go 1.26.0

require (
	github.com/anishathalye/porcupine v1.3.1
	github.com/chromedp/cdproto v0.160.1
	github.com/chromedp/chromedp v0.24.0
	github.com/google/pprof v0.0.0-20261118010117-084b33a85f63
	github.com/rogpeppe/go-internal v1.16.0
	github.com/gmp/gmp v0.0.0
	golang.org/x/net v0.64.0
	pgregory.net/rapid v1.3.0
)

require (
	github.com/go-json-experiment/json v0.0.0-20260213210345-44df1a37e875 // indirect
	github.com/rivo/uniseg v0.4.7 // indirect
	golang.org/x/mod v0.41.0 // indirect
	golang.org/x/sys v0.50.0 // indirect
	golang.org/x/tools v0.51.0 // indirect
)

replace github.com/gmp/gmp => ..

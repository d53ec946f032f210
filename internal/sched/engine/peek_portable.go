//go:build !(amd64 || arm64) || purego

package engine

import "errors"

// Self returns a Registry key that matches nothing.
func Self() Key { return 0 }

func calibrate() error { return errors.New("built without the fast engine") }

func walkFrames(*[8]uintptr) {}

// Puller returns nil.
func (*Registry[T]) Puller() *T { return nil }

type goroutine struct{}

func (*goroutine) id() uint64      { return 0 }
func (*goroutine) bind()           {}
func (*goroutine) locked() bool    { return false }
func (*goroutine) panicking() bool { return false }
func (*goroutine) settle()         {}
func (*goroutine) altered() bool   { return false }
func (*goroutine) look() Look      { return Look{} }
func (*goroutine) status() Status  { return Unknown }

func nextAsSwitch(next func() (struct{}, bool)) Switch {
	return func() bool { _, ok := next(); return ok }
}

func yieldAsSwitch(yield func(struct{}) bool) Switch {
	return func() bool { return yield(struct{}{}) }
}

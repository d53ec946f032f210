//go:build !race

package race

// These are the twins of what race.go declares.

const Enabled = false

func Hide()             {}
func Show()             {}
func Release[T any](*T) {}
func Acquire[T any](*T) {}
func Read[T any](*T)    {}
func Write[T any](*T)   {}
func Errors() int       { return 0 }
func ReadAll([]byte)    {}
func WriteAll([]byte)   {}

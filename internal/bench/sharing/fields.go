//go:build countwrites

package sharing

import (
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"

	"github.com/gmp/gmp/internal/sched/atomics"
)

var atomicsPackage = reflect.TypeFor[atomics.Word]().PkgPath()

// A field is an atomic or a lock, however deep in a struct.
type field struct {
	name    string
	typ     reflect.Type
	address uintptr
}

// fieldsOf yields those of a value of type t at the given address, whether they are counted or Go's own.
func fieldsOf(name string, t reflect.Type, address uintptr) iter.Seq[field] {
	return func(yield func(field) bool) { field{name, t, address}.walk(yield) }
}

func (f field) walk(yield func(field) bool) bool {
	switch path := f.typ.PkgPath(); {
	case path == atomicsPackage || path == "sync" || path == "sync/atomic":
		return yield(f)
	case f.typ.Kind() == reflect.Array:
		for i := range uintptr(f.typ.Len()) {
			if !(field{f.name, f.typ.Elem(), f.address + i*f.typ.Elem().Size()}).walk(yield) {
				return false
			}
		}
	case f.typ.Kind() == reflect.Struct:
		for inner := range f.typ.Fields() {
			if !(field{f.name + "." + inner.Name, inner.Type, f.address + inner.Offset}).walk(yield) {
				return false
			}
		}
	}
	return true
}

// A fieldMap names runtime-wide addresses.
type fieldMap []field

func (m *fieldMap) add(pointer reflect.Value) {
	t := pointer.Type().Elem()
	for f := range fieldsOf(t.Name(), t, pointer.Pointer()) {
		f.name = strings.TrimSuffix(f.name, ".lock.spin")
		*m = append(*m, f)
	}
}

// name returns the field at address, and all those in its line.
func (m fieldMap) name(address uintptr) (name, line string) {
	if isPackageVariable(address) {
		return fmt.Sprintf("package variable %#x", address), fmt.Sprintf("package variables at %#x", lineOf(address))
	}
	name = "beside a runtime-wide field"
	var neighbours []string
	for _, f := range m {
		if f.address <= address && address < f.address+f.typ.Size() {
			name = f.name
		}
		if lineOf(f.address) == lineOf(address) {
			neighbours = append(neighbours, f.name)
		}
	}
	return name, strings.Join(slices.Compact(neighbours), " ")
}

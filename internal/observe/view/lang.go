package view

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// A Lang is a human language. The zero value is English.
type Lang uint8

const (
	English Lang = iota
	Chinese
)

// MarshalText returns "en" or "zh".
func (l Lang) MarshalText() ([]byte, error) { return []byte(l.Of(Text{"en", "zh"})), nil }

// UnmarshalText accepts "en" and "zh".
func (l *Lang) UnmarshalText(name []byte) error {
	switch string(name) {
	case "en":
		*l = English
	case "zh", "zh-CN":
		*l = Chinese
	default:
		return errors.New("want en or zh")
	}
	return nil
}

// A Text is the same thing said in each language, indexed by Lang.
type Text [2]string

// Of returns t in this language.
func (l Lang) Of(t Text) string { return t[l] }

func (l Lang) sprintf(t Text, args ...any) string { return fmt.Sprintf(t[l], args...) }

// printable spells out whatever in a name could steer a terminal or reorder text.
func printable(name string) string {
	var b strings.Builder
	for len(name) > 0 {
		r, size := utf8.DecodeRuneInString(name)
		if unicode.IsGraphic(r) && (r != utf8.RuneError || size > 1) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(fmt.Sprintf("%+q", name[:size]), `"`))
		}
		name = name[size:]
	}
	return b.String()
}

// brief writes nanoseconds to three significant figures.
func brief(ns int64) string {
	figures, exponent := threeFigures(ns)
	return time.Duration(scale(figures, exponent)).String()
}

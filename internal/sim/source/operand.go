package source

import (
	"sort"
	"strings"
)

// An operand is a variable, and any fields, calls and elements that follow it. It is "" if it is something else.

// longestOperand is the most bytes that serve as a name.
const longestOperand = 48

// at returns an empty token beyond either end.
func (f *File) at(i int) token {
	if i < 0 || i >= len(f.tokens) {
		return token{}
	}
	return f.tokens[i]
}

// on yields the tokens of a line, by index.
func (f *File) on(line int) func(yield func(int, token) bool) {
	return func(yield func(int, token) bool) {
		if f == nil {
			return
		}
		i := sort.Search(len(f.tokens), func(i int) bool { return f.tokens[i].line >= line })
		for i < len(f.tokens) && f.tokens[i].line == line && yield(i, f.tokens[i]) {
			i++
		}
	}
}

// between returns the text of the tokens from first to last, if that will do for a name.
func (f *File) between(first, last int) string {
	text := f.text[f.at(first).offset : f.at(last).offset+len(f.at(last).text)]
	if len(text) > longestOperand || strings.ContainsAny(text, "\n{") {
		return ""
	}
	return text
}

// operandBefore returns the one that ends just before token i, and the index of its first.
func (f *File) operandBefore(i int) (text string, first int) {
	for first = i - 1; f.at(first).endsOperand(); {
		bracketed := !f.at(first).isName()
		if bracketed {
			first = f.at(first).mate
		}
		switch before := f.at(first - 1); {
		case before.text == ".":
			first -= 2
		case bracketed && before.endsOperand():
			first--
		case bracketed: // the call of a literal, or a method expression
			return "", first
		default:
			return f.between(first, i-1), first
		}
	}
	return "", first
}

// operandAfter returns the one that begins just after token i, and the index of its last.
func (f *File) operandAfter(i int) (text string, last int) {
	if last = i + 1; f.at(last).text == "*" {
		last++
	}
	if !f.at(last).isName() {
		return "", last
	}
	for {
		switch next := f.at(last + 1); {
		case next.text == "." && f.at(last+2).isName():
			last += 2
		case next.text == "." && f.at(last+2).text == "(":
			last = f.at(last + 2).mate
		case next.text == "(" || next.text == "[":
			last = next.mate
		default:
			return f.between(i+1, last), last
		}
	}
}

// wholeArgument is operandAfter, if nothing follows that in its argument. It drops an &.
func (f *File) wholeArgument(i int) string {
	if f.at(i+1).text == "&" {
		i++
	}
	if text, last := f.operandAfter(i); f.at(last+1).text == "," || f.at(last+1).text == ")" {
		return text
	}
	return ""
}

// within yields the tokens inside the bracket at open, but not those inside further ones.
func (f *File) within(open int) func(yield func(int, token) bool) {
	return func(yield func(int, token) bool) {
		for i := open + 1; i < f.at(open).mate && yield(i, f.at(i)); i++ {
			if f.at(i).opens() {
				i = f.at(i).mate
			}
		}
	}
}

// arguments returns, for each of a call's, the index of the token before it.
func (f *File) arguments(open int) []int {
	before := []int{open}
	for i, t := range f.within(open) {
		if t.text == "," && i+1 < f.at(open).mate {
			before = append(before, i)
		}
	}
	return before
}

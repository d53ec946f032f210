package source

import (
	"strings"
	"unicode/utf8"
)

// A token is a word, a literal, an arrow, or one other character. The end of a statement is ";", as in Go.
type token struct {
	text   string
	offset int
	line   int
	mate   int // the index of the other bracket, if it is one of a pair
}

func isWordByte(c byte) bool {
	return c == '_' || c >= utf8.RuneSelf || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

const keywords = " break case chan const continue default defer else fallthrough for func go goto if import interface map package range return select struct switch type var "

// isName reports whether t is an identifier or a number.
func (t token) isName() bool {
	return t.text != "" && isWordByte(t.text[0]) && !strings.Contains(keywords, " "+t.text+" ")
}

func (t token) opens() bool { return t.text == "(" || t.text == "[" || t.text == "{" }

// endsOperand reports whether t could be the last of a variable, a field, a call or an element.
func (t token) endsOperand() bool { return t.isName() || t.text == ")" || t.text == "]" }

// endsStatement reports whether a newline after t does.
func (t token) endsStatement() bool {
	switch t.text {
	case "}", "++", "--", "break", "continue", "fallthrough", "return":
		return true
	}
	return t.endsOperand() || strings.IndexByte("\"'`", t.text[0]) >= 0
}

// scan returns nothing for text whose brackets do not pair.
func scan(text string) (tokens []token) {
	var open []int
	for at, line := 0, 1; at < len(text); {
		t := token{text: text[at : at+lengthOfFirst(text[at:])], offset: at, line: line}
		at, line = at+len(t.text), line+strings.Count(t.text, "\n")
		switch t.text {
		case " ", "\t", "\r":
			continue
		case "\n":
			if t.text = ";"; len(tokens) == 0 || !tokens[len(tokens)-1].endsStatement() {
				continue
			}
		case "(", "[", "{":
			open = append(open, len(tokens))
		case ")", "]", "}":
			if len(open) == 0 {
				return nil
			}
			t.mate, open = open[len(open)-1], open[:len(open)-1]
			tokens[t.mate].mate = len(tokens)
		}
		if !strings.HasPrefix(t.text, "//") && !strings.HasPrefix(t.text, "/*") {
			tokens = append(tokens, t)
		}
	}
	if len(open) > 0 {
		return nil
	}
	return tokens
}

// lengthOfFirst measures the token, comment or space with which text begins.
func lengthOfFirst(text string) (n int) {
	upTo := func(from int, end string) int {
		if i := strings.Index(text[from:], end); i >= 0 {
			return from + i
		}
		return len(text)
	}
	switch c, two := text[0], text[:min(2, len(text))]; {
	case two == "//":
		return upTo(2, "\n")
	case two == "/*":
		n = upTo(2, "*/") + 2
	case two == "<-" || two == "<<" || two == "++" || two == "--":
		n = 2
	case c == '`':
		n = upTo(1, "`") + 1
	case c == '"' || c == '\'':
		for n = 1; n < len(text) && text[n] != c; n++ {
			if text[n] == '\\' {
				n++
			}
		}
		n++
	default:
		for n = 1; isWordByte(c) && n < len(text) && isWordByte(text[n]); {
			n++
		}
	}
	return min(n, len(text))
}

package source

import (
	"slices"
	"strings"
)

// Each method here is given the line at which a program is known to do something, and returns the operand.

// only returns what all the candidates agree on.
func only(candidates []string) string {
	if len(slices.Compact(candidates)) != 1 {
		return ""
	}
	return candidates[0]
}

// find returns the only operand that match finds on a line.
func (f *File) find(line int, match func(i int) (operand string, ok bool)) string {
	var candidates []string
	for i := range f.on(line) {
		if operand, ok := match(i); ok {
			candidates = append(candidates, operand)
		}
	}
	return only(candidates)
}

// findCall is find for a call, which might also be made through a variable, or have been deferred until this line.
func (f *File) findCall(line int, match func(i int) (operand string, ok bool)) string {
	operand := f.find(line, match)
	for i, t := range f.on(line) {
		if t.isName() && f.beginsStatement(i) && f.at(i+1).text == "(" && f.at(i+2).text == ")" {
			return ""
		}
		if t.text != "return" && t.text != "}" {
			continue
		}
		for ; i > 0 && !f.beginsDeclaration(i); i-- {
			if f.at(i).text != "defer" {
				continue
			}
			_, last := f.operandAfter(i)
			if deferred, ok := match(f.at(last).mate - 1); ok && f.at(last).text == ")" && deferred != operand {
				return ""
			}
		}
	}
	return operand
}

func (f *File) beginsStatement(i int) bool {
	return slices.Contains([]string{";", "{", ":", "case", "defer", "if", "for", "switch"}, f.at(i-1).text)
}

func (f *File) beginsDeclaration(i int) bool {
	return f.at(i).text == "func" && f.text[f.at(i).offset-1] == '\n'
}

// Receiver returns x of x.method().
func (f *File) Receiver(line int, method string) string {
	return f.findCall(line, func(i int) (string, bool) {
		if f.at(i).text != method || f.at(i-1).text != "." {
			return "", false
		}
		operand, _ := f.operandBefore(i - 1)
		return operand, true
	})
}

// Argument returns x of function(x) or function(&x, ...), where the function's name begins with one of the prefixes.
func (f *File) Argument(line int, prefixes ...string) string {
	return f.findCall(line, func(i int) (string, bool) {
		if f.at(i+1).text != "(" || !slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(f.at(i).text, p) }) {
			return "", false
		}
		return f.wholeArgument(i + 1), true
	})
}

// Sent returns c of c <- v.
func (f *File) Sent(line int) string { return f.find(line, f.sentAt) }

func (f *File) sentAt(i int) (string, bool) {
	if f.at(i).text != "<-" || !f.at(i-1).endsOperand() || f.at(i+1).text == "chan" {
		return "", false
	}
	if operand, first := f.operandBefore(i); f.beginsStatement(first) {
		return operand, true
	}
	return "", true
}

// Received returns c of <-c.
func (f *File) Received(line int) string {
	for i := range f.on(line) { // the end of a longer one counts as being on this line
		if t := f.at(i); t.text == ")" && f.at(t.mate).line < line || f.at(i-1).text == "." && f.at(i-1).line < line {
			return ""
		}
	}
	return f.find(line, f.receivedAt)
}

func (f *File) receivedAt(i int) (string, bool) {
	if f.at(i).text != "<-" || f.at(i-1).endsOperand() || f.at(i-1).text == "chan" || f.at(i+1).text == "chan" {
		return "", false
	}
	operand, _ := f.operandAfter(i)
	return operand, true
}

// Ranged returns c of range c.
func (f *File) Ranged(line int) string {
	return f.find(line, func(i int) (string, bool) {
		operand, _ := f.operandAfter(i)
		return operand, f.at(i).text == "range"
	})
}

// Started returns f of go f(x), or "func" for a literal.
func (f *File) Started(line int) string {
	return f.find(line, func(i int) (string, bool) {
		if f.at(i).text != "go" || f.at(i+1).text == "func" {
			return "func", f.at(i).text == "go"
		}
		_, last := f.operandAfter(i)
		if f.at(last).text != ")" {
			return "", true
		}
		operand, _ := f.operandBefore(f.at(last).mate)
		return operand, true
	})
}

// Passed is Started for the last argument of x.method(...).
func (f *File) Passed(line int, method string) string {
	return f.find(line, func(i int) (string, bool) {
		if f.at(i).text != method || f.at(i+1).text != "(" {
			return "", false
		}
		last := slices.Max(f.arguments(i + 1))
		if f.at(last+1).text == "func" {
			return "func", true
		}
		return f.wholeArgument(last), true
	})
}

// opening returns the index of the bracket after a word, if that is once on the line, or else -1.
func (f *File) opening(line int, word, bracket string) int {
	open := -1
	for i, t := range f.on(line) {
		if t.text == word && f.at(i+1).text == bracket {
			if open >= 0 {
				return -1
			}
			open = i + 1
		}
	}
	return open
}

// Cases returns the channel of each case of a select statement, but for its default.
func (f *File) Cases(line int) (channels []string) {
	open := f.opening(line, "select", "{")
	if open < 0 {
		return nil
	}
	seeking := false // the case's own arrow, which is its first
	for i, t := range f.within(open) {
		switch {
		case t.text == "case":
			channels, seeking = append(channels, ""), true
		case t.text == ":" && f.at(i+1).text != "=":
			seeking = false
		case t.text == "<-" && seeking:
			operand, sends := f.sentAt(i)
			if received, last := f.operandAfter(i); !sends && f.at(last+1).text == ":" {
				operand = received
			}
			channels[len(channels)-1], seeking = operand, false
		}
	}
	return channels
}

// CaseArguments is Cases for a call of gmp.Select, in which a default has a place too.
func (f *File) CaseArguments(line int) (channels []string) {
	open := f.opening(line, "Select", "(")
	if open < 0 {
		return nil
	}
	for _, before := range f.arguments(open) {
		channels = append(channels, f.caseArgument(before))
	}
	return channels
}

func (f *File) caseArgument(before int) string {
	_, last := f.operandAfter(before)
	if f.at(last).text != ")" || f.at(last+1).text == "." { // which begins the dots after a slice
		return ""
	}
	open := f.at(last).mate
	receiver, _ := f.operandBefore(open - 2)
	switch function, arguments := f.at(open-1).text, len(f.arguments(open)); {
	case function == "DoneCase" && f.wholeArgument(open) != "":
		return f.wholeArgument(open) + ".Done()"
	case f.at(open-2).text == "." && (function == "SendCase" && arguments == 1 || function == "RecvCase" && arguments == 2):
		return receiver
	}
	return ""
}

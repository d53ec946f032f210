package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"
)

const (
	maxRequest = 1 << 20 // bytes, in all of a request's words
	maxWords   = 1024
)

// A protocolError is input after which the next request cannot be found. Whatever
// it repeats of that input is quoted, so it is one line.
type protocolError string

func (e protocolError) Error() string { return string(e) }

func malformed(format string, args ...any) error { return protocolError(fmt.Sprintf(format, args...)) }

type requestReader struct {
	in    *bufio.Reader
	words []string
}

// next returns a request's words, which last until the next call. A request is an
// array of bulk strings, or one line of words as a person would type it.
func (r *requestReader) next() ([]string, error) {
	line, err := r.line()
	if err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(line, []byte("*")) {
		return strings.Fields(string(line)), nil
	}
	count, err := length(line)
	if err != nil {
		return nil, err
	}
	if count > maxWords {
		return nil, malformed("a request may have at most %d words", maxWords)
	}
	clear(r.words)
	r.words = r.words[:0]
	for room := maxRequest; len(r.words) < count; {
		word, err := r.bulk(room)
		if err != nil {
			return nil, err
		}
		r.words, room = append(r.words, word), room-len(word)
	}
	return r.words, nil
}

func (r *requestReader) line() ([]byte, error) {
	line, err := r.in.ReadSlice('\n')
	if err == bufio.ErrBufferFull {
		return nil, malformed("a line may have at most %d bytes", r.in.Size())
	}
	return bytes.TrimRight(line, "\r\n"), err
}

func (r *requestReader) bulk(room int) (string, error) {
	line, err := r.line()
	if err != nil {
		return "", err
	}
	if !bytes.HasPrefix(line, []byte("$")) {
		return "", malformed("expected '$', got %.20q", line)
	}
	size, err := length(line)
	if err != nil {
		return "", err
	}
	if size > room {
		return "", malformed("a request may have at most %d bytes", maxRequest)
	}
	data := make([]byte, size+len("\r\n"))
	if _, err := io.ReadFull(r.in, data); err != nil {
		return "", err
	}
	if string(data[size:]) != "\r\n" {
		return "", malformed("a string does not end after its %d bytes", size)
	}
	return string(data[:size]), nil
}

// length parses a line such as "*3" or "$5".
func length(line []byte) (int, error) {
	n, err := strconv.Atoi(string(line[1:]))
	if err != nil || n < 0 {
		return 0, malformed("invalid length %.20q", line)
	}
	return n, nil
}

func writeBulk(w *bufio.Writer, s string) { fmt.Fprintf(w, "$%d\r\n%s\r\n", len(s), s) }

// writeError needs a message of one line.
func writeError(w *bufio.Writer, message string) { fmt.Fprintf(w, "-ERR %s\r\n", message) }

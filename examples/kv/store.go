package main

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/gmp/gmp"
)

type store struct {
	mu     gmp.RWMutex
	values map[string]string
}

func (s *store) get(key string) (value string, ok bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	value, ok = s.values[key]
	return value, ok
}

func (s *store) set(key, value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.values[key] = value
}

// execute answers one request. A failure to write shows when reply is flushed.
func (s *store) execute(words []string, reply *bufio.Writer) {
	switch command, args := strings.ToUpper(words[0]), words[1:]; {
	case command == "PING" && len(args) == 0:
		reply.WriteString("+PONG\r\n")
	case command == "PING" && len(args) == 1:
		writeBulk(reply, args[0])
	case command == "GET" && len(args) == 1:
		if value, ok := s.get(args[0]); ok {
			writeBulk(reply, value)
		} else {
			reply.WriteString("$-1\r\n")
		}
	case command == "SET" && len(args) == 2:
		s.set(args[0], args[1])
		reply.WriteString("+OK\r\n")
	case command == "PING" || command == "GET" || command == "SET":
		writeError(reply, "wrong number of arguments for "+command)
	default:
		writeError(reply, fmt.Sprintf("unknown command %.40q: want PING, GET or SET", words[0]))
	}
}

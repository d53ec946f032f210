package view

import (
	"crypto/sha256"
	"encoding/binary"

	"github.com/gmp/gmp/internal/observe/trace"
)

// namesakes counts the tasks of each name. A program may give every task its own.
type namesakes struct {
	unnamed int
	named   *trace.Table
}

// add counts one more task, and returns how many have had its name.
func (n *namesakes) add(name string) int {
	if name == "" {
		n.unnamed++
		return n.unnamed
	}
	key := []byte(name)
	if len(key) >= trace.MaxKey { // its start is kept, so that similar names stay close
		sum := sha256.Sum256(key)
		key = append(key[:trace.MaxKey-len(sum)], sum[:]...)
	}
	count, _ := binary.Uvarint(n.named.Get(key))
	count++
	n.named.Put(key, binary.AppendUvarint(nil, count))
	return int(count)
}

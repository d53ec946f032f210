package gmpprom

import (
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gmp/gmp"
)

// Two series with the same labels would fail the whole scrape, so each of these functions
// gives different values for different texts. Only a literal starts with a double quote.

const (
	maxText  = 128 // bytes
	keptText = 64  // characters, of a text that is longer
)

func nameLabel(name string) string {
	// To Prometheus, an empty label is no label.
	if name == "" || !utf8.ValidString(name) || strings.HasPrefix(name, `"`) {
		return strconv.Quote(name)
	}
	return name
}

func keyLabel(key string) string {
	if len(key) > maxText {
		sum := sha256.Sum256([]byte(key))
		return fmt.Sprintf("%.*q...%x", keptText, key, sum[:16])
	}
	return nameLabel(key)
}

func pathLabel(g *gmp.Group) string {
	last := keyLabel(g.Name())
	if last == g.Name() && strings.Contains(last, "/") {
		last = strconv.Quote(last)
	}
	if g.Parent() == nil {
		return last
	}
	return pathLabel(g.Parent()) + "/" + last
}

package trial

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/gmp/gmp/internal/sim/explore"
)

// A Token is a plan, and enough of what came of it to tell if a replay is the same.
// As text it is a prefix and then, in base 64, varints and their checksum.
type Token struct {
	subject     uint32
	plan        plan
	fingerprint fingerprint
	Setting     *Setting // only for a test of a Process
}

// A fingerprint sums up the steps of a schedule, up to its failure.
type fingerprint struct {
	steps int
	hash  uint32
}

func (f *fingerprint) mix(n int) { f.hash = (f.hash^uint32(n))*16777619 + 1 }

// A token with a Setting has the second.
const tokenPrefix, processTokenPrefix = "1.", "2."

// IsFor reports whether t came from a search with this Options.Subject.
func (t *Token) IsFor(subject string) bool { return t.subject == subjectHash(subject) }

func subjectHash(subject string) uint32 { return crc32.ChecksumIEEE([]byte(subject)) }

func (t *Token) String() string {
	p := t.plan
	var b []byte
	put := func(numbers ...uint64) {
		for _, n := range numbers {
			b = binary.AppendUvarint(b, n)
		}
	}
	prefix := tokenPrefix
	if t.Setting != nil {
		prefix = processTokenPrefix
		put(p.salt)
		put(t.Setting.numbers()...)
	}
	put(uint64(t.subject), uint64(t.fingerprint.steps), uint64(t.fingerprint.hash))
	put(uint64(p.method), p.seed, uint64(p.tick), uint64(p.horizon), uint64(len(p.turns)))
	for _, turn := range p.turns {
		put(uint64(turn.Thread), uint64(turn.Steps))
	}
	if p.choices != nil {
		put(0) // so that there being none can be told from their coming from the seed
	}
	for _, c := range p.choices {
		put(uint64(c))
	}
	b = binary.LittleEndian.AppendUint32(b, crc32.ChecksumIEEE(b))
	return prefix + base64.RawURLEncoding.EncodeToString(b)
}

// ParseToken reads what String wrote.
func ParseToken(text string) (*Token, error) {
	numbers, err := tokenNumbers(text)
	var setting *Setting
	var salt uint64
	if len(numbers) > 0 && strings.HasPrefix(text, processTokenPrefix) {
		salt = numbers[0]
		setting, numbers = parseSetting(numbers[1:])
	}
	if err == nil && (len(numbers) < tokenFields || numbers[tokenFields-1] > uint64(len(numbers)-tokenFields)/2) {
		err = errDamaged
	}
	if err != nil {
		return nil, fmt.Errorf("%q is not a replay token: %w", text, err)
	}
	t := &Token{
		Setting:     setting,
		subject:     uint32(numbers[0]),
		fingerprint: fingerprint{int(numbers[1]), uint32(numbers[2])},
		plan:        plan{method: method(numbers[3]), seed: numbers[4], tick: int64(numbers[5]), horizon: int(numbers[6]), salt: salt},
	}
	rest := numbers[tokenFields:]
	for range numbers[tokenFields-1] {
		t.plan.turns = append(t.plan.turns, explore.Turn{Thread: int(rest[0]), Steps: int(rest[1])})
		rest = rest[2:]
	}
	if len(rest) > 0 {
		t.plan.choices = []int{}
		for _, c := range rest[1:] {
			t.plan.choices = append(t.plan.choices, int(c%(1<<31)))
		}
	}
	return t, nil
}

const tokenFields = 8 // before the turns, whose number is the last

var errDamaged = errors.New("it is cut short or mistyped")

func tokenNumbers(text string) (numbers []uint64, err error) {
	if !strings.HasPrefix(text, tokenPrefix) && !strings.HasPrefix(text, processTokenPrefix) {
		return nil, fmt.Errorf("want one that begins with %q or %q, as printed after a failure", tokenPrefix, processTokenPrefix)
	}
	b, err := base64.RawURLEncoding.DecodeString(text[len(tokenPrefix):])
	end := len(b) - crc32.Size
	if err != nil || end < 0 || crc32.ChecksumIEEE(b[:end]) != binary.LittleEndian.Uint32(b[end:]) {
		return nil, errDamaged
	}
	for b = b[:end]; len(b) > 0; {
		n, size := binary.Uvarint(b)
		if size <= 0 {
			return nil, errDamaged
		}
		numbers, b = append(numbers, n), b[size:]
	}
	return numbers, nil
}

package sharing

import "time"

// A Kind says whose a cache line is.
type Kind uint8

const (
	// Program lines hold the channels, locks and loops that the program chose to share. Any line
	// that is of no other kind is of this one.
	Program Kind = iota
	// Local lines are those of one processor, lane, machine or task.
	Local
	// Wide lines are runtime-wide: those of the Runtime, of its groups, and of package variables.
	Wide

	kinds
)

// Traffic is what happened to some lines.
type Traffic struct {
	Writes int `json:"writes"`
	// Moves are the writes to a line that another writer wrote last.
	Moves int `json:"moves"`
}

func (t *Traffic) add(u Traffic) { t.Writes, t.Moves = t.Writes+u.Writes, t.Moves+u.Moves }

// A Source is a place in the code, and what it writes to.
type Source struct {
	Kind Kind `json:"kind"`
	// Field is what is written, and Line is every counted field in the same cache line. They are
	// empty unless the kind is Wide.
	Field    string `json:"field,omitempty"`
	Line     string `json:"line,omitempty"`
	Function string `json:"function"`
	Position string `json:"position"`
	// Timed reports that the clock decides how often this happens, whatever the work.
	Timed bool `json:"timed"`
}

// A Cause is the traffic from one source. Unless that is Wide, it has only the moves.
type Cause struct {
	Source
	Traffic
	// Writers counts the processors that took part, and one more if anything else did.
	Writers int `json:"writers"`
}

// A Tally is the count for one run of a program.
type Tally struct {
	Operations int           `json:"operations"`
	Elapsed    time.Duration `json:"elapsed_ns"`
	// Active counts the processors that wrote anything.
	Active     int            `json:"active"`
	Steals     int            `json:"steals"`
	Migrations int            `json:"migrations"`
	ByKind     [kinds]Traffic `json:"by_kind"`
	// Causes has the most writes first.
	Causes []Cause `json:"causes"`
}

// TimedWrites counts the writes to runtime-wide lines that the clock drives.
func (t Tally) TimedWrites() (writes int) {
	for _, c := range t.Causes {
		if c.Kind == Wide && c.Timed {
			writes += c.Writes
		}
	}
	return writes
}

// UntimedWrites counts the other writes to runtime-wide lines.
func (t Tally) UntimedWrites() int { return t.ByKind[Wide].Writes - t.TimedWrites() }

// Moves adds up those of every kind.
func (t Tally) Moves() (moves int) {
	for _, traffic := range t.ByKind {
		moves += traffic.Moves
	}
	return moves
}

// PerOperation divides a count by the work.
func (t Tally) PerOperation(count int) float64 { return float64(count) / float64(t.Operations) }

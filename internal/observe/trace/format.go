package trace

// formatVersion is the format that is written, and the newest that can be read.
const formatVersion = 2

// A file is magic, a version byte, and frames. A frame is a type byte, the
// payload's length and its CRC-32 (both 32 bits, little-endian), and the payload.
const (
	magic       = "gmp trace\x00"
	frameHeader = 9
	maxPayload  = 1 << 20
	maxName     = 1 << 10

	eventsPerFrame = 8192 // at most 38 bytes each
)

const (
	frameInfo    = 'I' // JSON
	frameName    = 'N' // subject byte, varint ID, text
	frameEvents  = 'E' // signed varint processor; then each event
	frameOutcome = 'O' // a piece of JSON; the last is the first that is not full
	frameEnd     = 'Z' // empty; the trace was stopped and is whole
)

// An event is its kind and detail bytes, and four varints: its time and its task,
// each as a signed difference from the previous event's in the frame, Arg and Aux.

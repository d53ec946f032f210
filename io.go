package gmp

import "io"

// ioPiece is the most that passes between two checkpoints. Measured: above gzip
// it leaves gaps of about 0.4 ms.
const ioPiece = 4 << 10

// CheckpointReader returns a reader that calls [Checkpoint] before each read from
// r, and reads at most 4 KiB at a time. It makes r, and whatever consumes it,
// cooperate unmodified. If r is a file or a socket, buffer it first.
func CheckpointReader(r io.Reader) io.Reader { return checkpointReader{r} }

type checkpointReader struct{ r io.Reader }

func (c checkpointReader) Read(p []byte) (int, error) {
	Checkpoint()
	return c.r.Read(p[:min(len(p), ioPiece)])
}

// CheckpointWriter returns a writer that passes what it is given to w in pieces of
// at most 4 KiB, and calls [Checkpoint] before each. Put it above what computes,
// such as gzip or a hash. It cannot interrupt its caller: one large json.Encode
// does all its work before it writes, so encode row by row.
func CheckpointWriter(w io.Writer) io.Writer { return checkpointWriter{w} }

type checkpointWriter struct{ w io.Writer }

func (c checkpointWriter) Write(p []byte) (written int, err error) {
	for {
		Checkpoint()
		piece := p[written:min(len(p), written+ioPiece)]
		n, err := c.w.Write(piece)
		if err == nil && n < len(piece) {
			err = io.ErrShortWrite
		}
		if written += n; err != nil || written >= len(p) {
			return written, err
		}
	}
}

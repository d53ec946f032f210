package facade

import (
	"cmp"
	"io"
)

// A pipe lends a writer's bytes to readers, one writer at a time.
type pipe struct {
	writing Mutex
	mu      Mutex
	changed Cond
	offer   []byte
	offered bool // even an empty write meets a read

	readerErr, writerErr error // why each end was closed
}

// PipeReader is io.PipeReader.
type PipeReader struct{ p *pipe }

// PipeWriter is io.PipeWriter.
type PipeWriter struct{ p *pipe }

// IoPipe is io.Pipe.
func IoPipe() (*PipeReader, *PipeWriter) {
	p := new(pipe)
	p.changed.L = &p.mu
	return &PipeReader{p}, &PipeWriter{p}
}

// failure is the error for one end, given why it and the other were closed.
func failure(own, other error) error {
	if own != nil {
		return io.ErrClosedPipe
	}
	return other
}

func (r *PipeReader) Read(into []byte) (n int, err error) {
	p := r.p
	p.mu.Lock()
	defer p.mu.Unlock()
	for {
		if err := failure(p.readerErr, p.writerErr); err != nil {
			return 0, err
		}
		if p.offered {
			break
		}
		p.changed.Wait()
	}
	n = copy(into, p.offer)
	p.offer = p.offer[n:]
	if len(p.offer) == 0 {
		p.offered = false
		p.changed.Broadcast()
	}
	return n, nil
}

func (w *PipeWriter) Write(data []byte) (n int, err error) {
	p := w.p
	p.writing.Lock()
	defer p.writing.Unlock()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.offer, p.offered = data, true
	p.changed.Broadcast()
	for p.offered && err == nil {
		err = failure(p.writerErr, p.readerErr)
		if err == nil {
			p.changed.Wait()
		}
	}
	n = len(data) - len(p.offer)
	p.offer, p.offered = nil, false
	return n, err
}

func (p *pipe) close(reason *error, err error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if *reason == nil {
		*reason = err
	}
	p.changed.Broadcast()
	return nil
}

// Close is io.PipeReader.Close.
func (r *PipeReader) Close() error { return r.CloseWithError(nil) }

// CloseWithError is io.PipeReader.CloseWithError.
func (r *PipeReader) CloseWithError(err error) error {
	return r.p.close(&r.p.readerErr, cmp.Or(err, io.ErrClosedPipe))
}

// Close is io.PipeWriter.Close.
func (w *PipeWriter) Close() error { return w.CloseWithError(nil) }

// CloseWithError is io.PipeWriter.CloseWithError.
func (w *PipeWriter) CloseWithError(err error) error {
	return w.p.close(&w.p.writerErr, cmp.Or(err, io.EOF))
}

package main

import (
	"bufio"
	"compress/gzip"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"os"
	"strings"

	"github.com/gmp/gmp"
)

// An export's file has the second suffix too, from when it is accepted until it
// is whole.
const (
	exportSuffix  = ".jsonl.gz"
	partialSuffix = ".part"
)

func (s *service) postExport(w http.ResponseWriter, r *http.Request) {
	rows, ok := wantedRows(w, r)
	if !ok {
		return
	}
	name := rand.Text() + exportSuffix
	file, err := s.dir.Create(name + partialSuffix)
	if err != nil {
		slog.Error("cannot start an export", "error", err)
		http.Error(w, "cannot start an export", http.StatusInternalServerError)
		return
	}
	if err := s.exports.Go(func() { s.export(file, name, rows) }); err != nil {
		file.Close()
		s.dir.Remove(name + partialSuffix)
		http.Error(w, "too many exports: try again later", http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Location", "/exports/"+name)
	w.WriteHeader(http.StatusAccepted)
	io.WriteString(w, "/exports/"+name+"\n")
}

func (s *service) export(file *os.File, name string, rows int) {
	defer s.dir.Remove(name + partialSuffix) // if it is still there
	err := errors.Join(writeOrders(s.exporting, file, rows), file.Close())
	if err == nil {
		err = s.dir.Rename(name+partialSuffix, name)
	}
	if err != nil {
		slog.Error("an export failed", "name", name, "error", err)
	}
}

func writeOrders(ctx context.Context, w io.Writer, rows int) error {
	buffered := bufio.NewWriterSize(w, 64<<10)
	compressed := gzip.NewWriter(buffered)
	// Checkpoints still pay under Preempt: a job that gives way stops using its core,
	// while one that is preempted runs on. Row by row, since one Encode of them all
	// would not reach the writer until its end.
	encoder := json.NewEncoder(gmp.CheckpointWriter(compressed))
	for id := range rows {
		if err := errors.Join(ctx.Err(), encoder.Encode(loadOrder(id))); err != nil {
			return err
		}
	}
	return errors.Join(compressed.Close(), buffered.Flush())
}

func (s *service) getExport(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	if !strings.HasSuffix(name, exportSuffix) {
		http.NotFound(w, r)
		return
	}
	// In this order, a rename between the two looks cannot hide the export.
	if _, err := s.dir.Stat(name + partialSuffix); err == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	http.ServeFileFS(w, r, s.dir.FS(), name)
}

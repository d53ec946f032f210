package main

import (
	"context"
	"crypto/sha256"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gmp/gmp"
)

type digest [sha256.Size]byte

// A file is a path with its digest, or with the reason that it has none.
type file struct {
	path string
	sum  digest
	err  error
}

// scan hashes every regular file under root, at most maxOpen at once. Both
// results are in order of path.
func scan(root string, maxOpen int, hash func(path string) (digest, error)) (files, failures []file) {
	results := gmp.NewChan[file](maxOpen)
	gmp.Go(func() {
		defer results.Close()
		var hashing gmp.WaitGroup
		defer hashing.Wait()
		slots := gmp.NewSemaphore(int64(maxOpen))
		walk(root, func(path string, err error) {
			if err == nil {
				// Waiting here, and not in the new task, also keeps the walk
				// from queueing a task for every file in the tree.
				err = slots.Acquire(context.Background(), 1)
			}
			if err != nil {
				results.Send(file{path: path, err: err})
				return
			}
			hashing.Go(func() {
				defer slots.Release(1)
				sum, err := hash(path)
				results.Send(file{path, sum, err})
			})
		})
	})

	// This is an ordinary goroutine, which may use a gmp channel like any task.
	for f := range results.All() {
		if f.err != nil {
			failures = append(failures, f)
		} else {
			files = append(files, f)
		}
	}
	byPath := func(a, b file) int { return strings.Compare(a.path, b.path) }
	slices.SortFunc(files, byPath)
	slices.SortFunc(failures, byPath)
	return files, failures
}

// walk visits each regular file under root, and with an error each directory that it cannot read.
func walk(root string, visit func(path string, err error)) {
	if info, err := os.Stat(root); err == nil && info.IsDir() && !strings.HasSuffix(root, string(filepath.Separator)) {
		root += string(filepath.Separator) // Follow root, though it be a symbolic link.
	}
	// WalkDir fails only if this function does.
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type().IsRegular() {
			visit(path, err)
		}
		return nil
	})
}

type buffer [64 << 10]byte

var buffers = sync.Pool{New: func() any { return new(buffer) }}

// hashFile uses ordinary file calls. If one waits for the disk, gmp notices and
// hands this task's processor to another.
func hashFile(path string) (digest, error) {
	f, err := os.Open(path)
	if err != nil {
		return digest{}, err
	}
	defer f.Close()
	buf := buffers.Get().(*buffer)
	defer buffers.Put(buf)

	h := sha256.New()
	for {
		n, err := f.Read(buf[:])
		h.Write(buf[:n])
		if err == io.EOF {
			return digest(h.Sum(nil)), nil
		}
		if err != nil {
			return digest{}, err
		}
		gmp.Checkpoint() // Scheduling is cooperative: let others past a huge file.
	}
}

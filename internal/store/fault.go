package store

import (
	"io/fs"
	"os"
	"sync/atomic"
)

// Faults is for tests. If set, it is asked before each call on the local disk, the
// catalog's and spilling's too, and an error of its own fails that call.
var Faults atomic.Pointer[func(operation, path string) error]

func fault(operation, path string) error {
	if ask := Faults.Load(); ask != nil {
		if err := (*ask)(operation, path); err != nil {
			return &fs.PathError{Op: operation, Path: path, Err: err}
		}
	}
	return nil
}

// Do makes a call on the local disk for which [Local] has no method.
func Do(operation, path string, call func(path string) error) error {
	if err := fault(operation, path); err != nil {
		return err
	}
	return call(path)
}

// Handle is an open file on the local disk. A fault leaves a read or a write half done.
type Handle struct{ *os.File }

func (h Handle) transfer(operation string, p []byte, call func([]byte) (int, error)) (int, error) {
	if err := fault(operation, h.Name()); err != nil {
		n, _ := call(p[:len(p)/2])
		return n, err
	}
	return call(p)
}

// ReadAt implements [io.ReaderAt].
func (h Handle) ReadAt(p []byte, offset int64) (int, error) {
	return h.transfer("read", p, func(p []byte) (int, error) { return h.File.ReadAt(p, offset) })
}

// WriteAt implements [io.WriterAt].
func (h Handle) WriteAt(p []byte, offset int64) (int, error) {
	return h.transfer("write", p, func(p []byte) (int, error) { return h.File.WriteAt(p, offset) })
}

func (h Handle) Write(p []byte) (int, error) { return h.transfer("write", p, h.File.Write) }

// Close frees the file even if it fails.
func (h Handle) Close() error {
	if err := h.File.Close(); err != nil {
		return err
	}
	return fault("close", h.Name())
}

package file

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/store"
)

// ignoring is the options ignoreCorruptFiles and ignoreMissingFiles.
type ignoring struct{ corrupt, missing bool }

// skips reports whether an error only ends its file. A file that cannot be reached
// is not corrupt, and nor is one with a row that the mode FAILFAST refuses.
func (i ignoring) skips(err error) bool {
	failure, labelled := errors.AsType[*sqlerr.Error](err)
	if !labelled || !strings.HasPrefix(failure.Name, "FAILED_READ_FILE.") {
		return false
	}
	if strings.HasSuffix(failure.Name, ".FILE_NOT_EXIST") || errors.Is(err, fs.ErrNotExist) {
		return i.missing
	}
	if cause, ok := errors.AsType[*sqlerr.Error](failure.Cause); ok && strings.HasPrefix(cause.Name, "MALFORMED_RECORD") {
		return false
	}
	_, system := errors.AsType[*fs.PathError](err)
	return i.corrupt && !system && !errors.Is(err, store.ErrRemote) && !errors.Is(err, context.Canceled)
}

func (i ignoring) unlessSkipped(err error) error {
	if i.skips(err) {
		return nil
	}
	return err
}

package codec

import (
	"context"
	"errors"
	"fmt"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/store"
)

// Conditions that every format may raise.
var (
	ErrOption = sqlerr.Define("INVALID_OPTION_VALUE", "22023", sqlerr.IllegalArgument,
		"The option <option> is '<value>', but must be <expected>.")
	ErrUnsupportedType = sqlerr.Define("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE", "0A000", sqlerr.Analysis,
		"The <format> datasource doesn't support the column <columnName> of the type <columnType>.")
	ErrRead = sqlerr.Define("FAILED_READ_FILE.NO_HINT", "KD001", sqlerr.General,
		"Cannot read the file <path>.")
)

// FileError returns a condition about one file, with the cause in its message.
func FileError(condition sqlerr.Condition, path string, cause error) *sqlerr.Error {
	if errors.Is(cause, context.Canceled) || errors.Is(cause, context.DeadlineExceeded) && !errors.Is(cause, store.ErrRemote) {
		return sqlerr.Of(cause)
	}
	err := condition.New("path", path).Because(cause)
	err.Message += " Cause: " + cause.Error() + "."
	return err
}

// Conditions that the formats with a schema of their own share.
var (
	ErrFooter = sqlerr.Define("FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER", "KD001", sqlerr.General,
		"Cannot read the footer of <path>. Check that the file is whole, and of this format.")
	ErrEmptyStruct = sqlerr.Define("EMPTY_SCHEMA_NOT_SUPPORTED_FOR_DATASOURCE", "0A000", sqlerr.Analysis,
		"The <format> datasource cannot write a schema or a struct that has no fields.")
	ErrCodec = sqlerr.Define("CODEC_NOT_AVAILABLE.WITH_AVAILABLE_CODECS_SUGGESTION", "56038", sqlerr.IllegalArgument,
		"The codec <codecName> is not available. Available codecs are <availableCodecs>.")
	ErrAmbiguous = sqlerr.Define("_LEGACY_ERROR_TEMP_2093", "XX000", sqlerr.Runtime,
		`Found duplicate field(s) "<requiredFieldName>": <matchedOrcFields> in case-insensitive mode.`)
)

// failure is the panic by which a binary format's decoding stops.
type failure struct{ err error }

// Fail stops an [Attempt] because the file is damaged.
func Fail(format string, args ...any) { Stop(fmt.Errorf(format, args...)) }

// Stop ends an [Attempt] with an error.
func Stop(err error) { panic(failure{err}) }

// Attempt runs work, and returns the error that stopped it.
func Attempt(work func()) (err error) {
	defer func() {
		switch stopped := recover().(type) {
		case nil:
		case failure:
			err = stopped.err
		default:
			panic(stopped)
		}
	}()
	work()
	return nil
}

// Labelled gives an error that has no condition the given one.
func Labelled(err error, condition sqlerr.Condition, path string) error {
	if _, ok := errors.AsType[*sqlerr.Error](err); ok || err == nil {
		return err
	}
	return FileError(condition, path, err)
}

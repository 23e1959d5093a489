// Package sqlerr holds the errors that users see: Spark's conditions, with
// their SQLSTATE, parameters and place in the query.
//
// An error is labelled where it arises and never relabelled on its way up.
// A condition is declared in the lowest package that raises it:
//
//	var errDivideByZero = sqlerr.Define("DIVIDE_BY_ZERO", "22012", sqlerr.Arithmetic,
//		"Division by zero. Use try_divide, or set <config> to false, to get NULL.")
//
//	return errDivideByZero.New("config", sqlerr.ANSIConfig)
package sqlerr

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
)

// Class is the exception that a Spark client raises for a condition.
type Class uint8

// The classes, each named after Spark's exception.
const (
	General Class = iota // SparkException
	Analysis
	Parse
	Arithmetic
	NumberFormat
	DateTime
	IllegalArgument
	ArrayIndexOutOfBounds
	NoSuchElement
	Unsupported
	Runtime
	Upgrade
	Python
)

// Condition is a kind of error.
type Condition struct {
	Name     string // with any subclass: UNRESOLVED_COLUMN.WITH_SUGGESTION
	State    string // SQLSTATE
	Class    Class
	template string
}

// Define declares a condition. In the template, <name> stands for a parameter.
func Define(name, state string, class Class, template string) Condition {
	return Condition{Name: name, State: state, Class: class, template: template}
}

// New returns an error of this condition. params alternates Spark's parameter
// names and their values.
func (c Condition) New(params ...string) *Error {
	e := &Error{Condition: c, Params: make(map[string]string, len(params)/2)}
	pairs := make([]string, 0, len(params))
	for i := 0; i+1 < len(params); i += 2 {
		e.Params[params[i]] = params[i+1]
		pairs = append(pairs, "<"+params[i]+">", params[i+1])
	}
	e.Message = strings.NewReplacer(pairs...).Replace(c.template)
	return e
}

// Error is one occurrence of a condition.
type Error struct {
	Condition
	Message string
	Params  map[string]string
	Span    Span
	Cause   error
}

func (e *Error) Error() string {
	text := "[" + e.Name + "] " + e.Message + " SQLSTATE: " + e.State
	if e.Span.Text != nil || e.Span.Call != nil && e.Class != Analysis {
		text += "\n" + e.Span.Excerpt()
	}
	return text
}

func (e *Error) Unwrap() error { return e.Cause }

// At sets the error's place, unless it has one.
func (e *Error) At(span Span) *Error {
	if !e.Span.Known() {
		e.Span = span
	}
	return e
}

// Because records the underlying error.
func (e *Error) Because(cause error) *Error {
	e.Cause = cause
	return e
}

// At is [Error.At] for any error; one that has no condition is left alone.
func At(err error, span Span) error {
	if e, ok := errors.AsType[*Error](err); ok {
		_ = e.At(span)
	}
	return err
}

// Is reports whether err carries the condition.
func Is(err error, c Condition) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Name == c.Name
}

// Of returns the condition that err carries. A cancelled context is
// OPERATION_CANCELED, and any other unlabelled error is a bug of ours.
func Of(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return canceled.New().Because(err)
	}
	return Internal("%v", err).Because(err)
}

var (
	notImplemented = Define("NOT_IMPLEMENTED", "0A000", Unsupported, "Firesteel does not support <feature>.")
	internal       = Define("INTERNAL_ERROR", "XX000", General, "<message>")
	canceled       = Define("OPERATION_CANCELED", "HY008", General, "Operation has been canceled.")
)

// NotImplemented names a feature of Spark that Firesteel lacks.
func NotImplemented(format string, args ...any) *Error {
	return notImplemented.New("feature", fmt.Sprintf(format, args...))
}

// Internal reports a bug.
func Internal(format string, args ...any) *Error {
	return internal.New("message", fmt.Sprintf(format, args...))
}

// OfPanic returns the error that a recovered panic stands for: itself if it has a
// condition, and otherwise a bug, with the stack as its cause.
func OfPanic(cause any) *Error {
	if e, ok := cause.(*Error); ok {
		return e
	}
	return Internal("%v", cause).Because(fmt.Errorf("%v\n%s", cause, debug.Stack()))
}

// ANSIConfig is the parameter by which errors name the ANSI setting.
const ANSIConfig = `"spark.sql.ansi.enabled"`

// Package temporal declares the functions and operators of dates, times,
// timestamps and intervals.
package temporal

import (
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// Register adds the family. A name with a space in it is internal.
func Register(r *function.Registry) {
	r.AddScalars(slices.Concat(fieldFunctions(), extractFunctions(), dateFunctions(), timestampFunctions(), epochFunctions(),
		currentFunctions(), timeFunctions(), makeFunctions(), textFunctions(), intervalFunctions(), timeUnitFunctions(), nanosFunctions(), windowFunctions())...)
	r.AddScalars(timeBucket())
}

type (
	binding        = function.Binding
	implementation = function.Implementation
)

var errArithmetic = sqlerr.Define("ARITHMETIC_OVERFLOW", "22003", sqlerr.Arithmetic, "<message>.<alternative>")

func example(sql, want string) function.Example { return function.Example{SQL: sql, Want: want} }

// fitting turns the verdict of checked arithmetic into an error.
func fitting[T any](value T, ok bool) (T, error) {
	if !ok {
		return value, errArithmetic.New("message", "The result is out of range", "alternative", "", "config", sqlerr.ANSIConfig)
	}
	return value, nil
}

// zoneOf returns the zone in which a call reads the timestamp that is its argument i.
func zoneOf(call *plan.Call, i int) *datetime.Zone {
	return cast.Zone(call.Args[i].Type(), call.Settings)
}

func sessionZone(settings *conf.Settings) *datetime.Zone { return datetime.ZoneOf(settings.TimeZone) }

// inZone builds a kernel that cannot fail around the zone of argument i.
func inZone(i int, build func(*datetime.Zone) implementation) implementation {
	return function.PerCall(func(call *plan.Call) (implementation, error) { return build(zoneOf(call, i)), nil })
}

// fallible builds a kernel that can fail for each call.
func fallible(build func(*plan.Call) implementation) implementation {
	return function.PerCallFallible(func(call *plan.Call) (implementation, error) { return build(call), nil })
}

// selective is [fallible] for a function that raises some errors in every mode.
// It returns [function.ErrNull] itself for those that the call's mode forgives.
func selective(build func(*plan.Call) implementation) implementation {
	return fallible(func(call *plan.Call) implementation {
		return implementation{New: func(*plan.Call) (function.Kernel, error) { return build(call).For(call.Result, plan.ANSI) }}
	})
}

// remembered saves a kernel from interpreting the same text, such as a pattern
// or a zone, for every row.
func remembered[T any](interpret func(string) (T, error)) func(string) (T, error) {
	const most = 1024
	type entry struct {
		text  string
		value T
		err   error
	}
	var last *entry
	seen := map[string]*entry{}
	return func(text string) (T, error) {
		if last == nil || last.text != text {
			if last = seen[text]; last == nil {
				if len(seen) == most {
					clear(seen)
				}
				last = &entry{text: strings.Clone(text)}
				last.value, last.err = interpret(last.text)
				seen[last.text] = last
			}
		}
		return last.value, last.err
	}
}

// callIn binds a function as part of a rewrite, and overrides its failure mode.
func callIn(b *binding, mode plan.FailureMode, name string, args ...plan.Expr) (plan.Expr, error) {
	e, err := b.Call(name, args...)
	if call, ok := e.(*plan.Call); ok {
		call.Mode, call.Null = mode, mode != plan.ANSI || call.Null
		if mode != plan.ANSI {
			call.Traits &^= plan.Fallible
		}
	}
	return e, err
}

// canFail marks a call as one that raises errors, whatever its mode.
func canFail(e plan.Expr) {
	if call, ok := e.(*plan.Call); ok {
		call.Traits |= plan.Fallible
	}
}

// convert casts as part of a rewrite.
func convert(b *binding, e plan.Expr, to *types.Type, mode plan.FailureMode) plan.Expr {
	if types.Equal(e.Type(), to) {
		return e
	}
	return coerce.Cast(e, to, mode, b.Settings, b.Span)
}

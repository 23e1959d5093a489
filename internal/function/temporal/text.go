package temporal

import (
	"strings"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

const (
	defaultPattern     = "yyyy-MM-dd HH:mm:ss"
	defaultTimePattern = "HH:mm:ss.SSSSSS"
)

var (
	errTimestampText = sqlerr.Define("CANNOT_PARSE_TIMESTAMP", "22007", sqlerr.DateTime,
		"<message>. Use <func> to get NULL instead.")
	errTimeText = sqlerr.Define("CANNOT_PARSE_TIME", "22010", sqlerr.DateTime,
		"The text <input> is not a TIME of the form <format>.")

	datedInput = function.OneOf(types.String, types.Date, types.Timestamp, types.TimestampNTZ)
)

func textFunctions() []function.Scalar {
	pattern := function.Default(types.String, defaultPattern)
	all := []function.Scalar{
		{
			Name: "date_format", Doc: "Prints a timestamp with a datetime pattern.",
			Example: example("date_format(DATE '2024-02-29', 'EEE d MMM y')", "Thu 29 Feb 2024"),
			Args:    function.Args(types.Timestamp, types.String), Nanos: formatNanos,
			Rewrite: func(b *binding) (plan.Expr, error) { return format(b, false) },
		},
		{
			Name: "from_unixtime", Doc: "Prints the seconds since 1970 with a datetime pattern.",
			Example: example("from_unixtime(86400, 'yyyy-MM')", "1970-01"),
			Args:    function.Args(types.Long, pattern),
			Rewrite: func(b *binding) (plan.Expr, error) { return format(b, true) },
		},
		{
			Name: "format timestamp", Internal: true, Result: types.String,
			Args: function.Args(function.Any, types.String), Kernel: function.PerCall(formatKernel),
		},
		{
			Name: "unix_timestamp", Doc: "Returns the seconds since 1970 of a date, a timestamp, a text with a pattern, or now.",
			Example: example("unix_timestamp(TIMESTAMP '1970-01-02 00:00:00Z')", "86400"),
			Args:    function.Args(function.Optional(function.Uncast(datedInput)), function.Uncast(pattern)), Rewrite: unixTimestamp, Nanos: inMicros,
		},
		{
			Name: "to_unix_timestamp", Doc: "Returns the seconds since 1970 of a date, a timestamp, or a text with a pattern.",
			Example: example("to_unix_timestamp('1970-01-02Z', 'yyyy-MM-ddX')", "86400"),
			Args:    function.Args(function.Uncast(datedInput), function.Uncast(pattern)), Rewrite: unixTimestamp, Nanos: inMicros,
		},
		{
			Name: "whole seconds", Internal: true, Args: function.Args(function.AnyTimestamp), Result: types.Long,
			Kernel: function.EveryValue(func(dst, instants []int64) {
				for i, micros := range instants {
					dst[i] = micros / datetime.MicrosPerSecond
				}
			}),
		},
		dateReader("to_date", function.AsSettings), dateReader("try_to_date", function.Try),
		timeReader("to_time", function.Raise), timeReader("try_to_time", function.Try),
		timestampReader("to_timestamp", function.AsSettings), timestampReader("try_to_timestamp", function.Try),
		timestampReader("to_timestamp_ltz", function.AsSettings), timestampReader("to_timestamp_ntz", function.AsSettings),
	}
	for _, t := range []*types.Type{types.Timestamp, types.TimestampNTZ, types.Time(6)} {
		all = append(all, function.Scalar{
			Name: "parse " + t.String(), Internal: true, Result: t, Failure: function.Raise, Kernel: selective(parseKernel),
			Args: function.Args(types.String, function.Optional(types.String)),
		}, function.Scalar{Name: "as " + t.String(), Internal: true, Args: function.Args(function.Any), Result: t, Kernel: retyped})
	}
	return all
}

// dialect returns that of the patterns for a type. Spark 2 had only TIMESTAMP.
func dialect(settings *conf.Settings, t *types.Type) datetime.Dialect {
	switch {
	case t.Kind == types.KindTimestampNTZ:
		return datetime.ModernLocal
	case t.Kind == types.KindTimestamp && settings.LegacyPatterns():
		return datetime.LegacyStrict
	}
	return datetime.Modern
}

func compileFormat(text string, settings *conf.Settings, zone *datetime.Zone) (*datetime.Pattern, error) {
	pattern, err := dialect(settings, types.Timestamp).Compile(text, false)
	if err != nil {
		return nil, err
	}
	return pattern, pattern.CheckZone(zone)
}

func format(b *binding, nullable bool) (plan.Expr, error) {
	e, err := b.Call("format timestamp", b.Args...)
	if err != nil {
		return nil, err
	}
	text, constant := function.Literal[string](b.Args, 1)
	if _, err := compileFormat(text, b.Settings, sessionZone(b.Settings)); !constant || err != nil {
		canFail(e)
	}
	call := e.(*plan.Call)
	call.Null = call.Null || nullable
	return call, nil
}

// formatKernel prints timestamps, or seconds since 1970.
func formatKernel(call *plan.Call) (implementation, error) {
	if isNanos(call.Args[0]) {
		return implementation{Traits: plan.Strict, New: formatNanosKernel}, nil
	}
	zone, scale := sessionZone(call.Settings), int64(1)
	if call.Args[0].Type().Kind == types.KindLong {
		scale = datetime.MicrosPerSecond
	}
	compiled := remembered(func(text string) (*datetime.Pattern, error) { return compileFormat(text, call.Settings, zone) })
	byRow := selective(func(*plan.Call) implementation {
		return function.BinaryAppendFallible(func(dst []byte, x int64, text string) ([]byte, error) {
			pattern, err := compiled(text)
			if err != nil {
				return dst, err
			}
			return pattern.Append(dst, x*scale, zone), nil
		})
	})
	if text, constant := function.Literal[string](call.Args, 1); constant && scale == 1 {
		if pattern, err := compiled(text); err == nil && pattern.PrintsOnlyDate() {
			return printingByDay(byRow, pattern, zone), nil
		}
	}
	return byRow, nil
}

// parse binds the reading of a text with a pattern. A bad pattern is an error but
// in try_to_time, and a year out of range is one with ANSI off too.
func parse(b *binding, t *types.Type) (plan.Expr, error) {
	if input := b.Args[0]; input.Type().Kind != types.KindString {
		return reinterpret(b, input, t)
	}
	e, err := callIn(b, b.Mode, "parse "+t.String(), b.Args...)
	if text, constant := function.Literal[string](b.Args, 1); len(b.Args) > 1 {
		_, err := dialect(b.Settings, t).Compile(text, true)
		if !constant || err != nil || b.Mode == plan.Legacy || b.Settings.ChecksLegacyPatterns() {
			canFail(e)
		}
	}
	return e, err
}

// reinterpret gives what needs no parsing the type t. As in Spark, a timestamp
// keeps its microseconds, whether or not it has a zone.
func reinterpret(b *binding, input plan.Expr, t *types.Type) (plan.Expr, error) {
	switch input.Type().Kind {
	case types.KindDate:
		return reinterpret(b, convert(b, input, types.Timestamp, b.Mode), t)
	case t.Kind:
		return input, nil
	}
	return b.Call("as "+t.String(), input)
}

func parseKernel(call *plan.Call) implementation {
	isTime := call.Result.Kind == types.KindTime
	failed := func(text, pattern string) error {
		switch {
		case call.Mode != plan.ANSI:
			return function.ErrNull
		case isTime:
			return errTimeText.New("input", "'"+text+"'", "format", "'"+pattern+"'")
		}
		return errTimestampText.New("message", "Text '"+text+"' could not be parsed with the pattern '"+pattern+"'", "func", "`try_to_timestamp`")
	}
	if len(call.Args) == 1 {
		return function.UnaryFallible(func(text string) (int64, error) {
			if nanos, ok := datetime.ParseTime(text); ok {
				return nanos, nil
			}
			return 0, failed(text, defaultTimePattern)
		})
	}
	zone := cast.Zone(call.Result, call.Settings)
	compiled := remembered(func(text string) (*datetime.Pattern, error) {
		return dialect(call.Settings, call.Result).Compile(text, true)
	})
	legacy := remembered(func(text string) (*datetime.Pattern, error) { return datetime.LegacyStrict.Compile(text, true) })
	return function.BinaryFallible(func(text, patternText string) (int64, error) {
		pattern, err := compiled(patternText)
		if err != nil && isTime && call.Mode == plan.Try {
			return 0, function.ErrNull
		} else if err != nil && call.Result.Kind != types.KindTimestamp && sqlerr.Of(err).Class != sqlerr.Unsupported {
			return 0, datetime.BadPattern(patternText)
		} else if err != nil {
			return 0, err
		}
		parsed, ok := pattern.ParseIn(text, zone)
		if !ok && !isTime && call.Settings.ChecksLegacyPatterns() {
			old, _ := legacy(patternText) // nil if Spark 2 had no such pattern
			if err := old.CheckOnlyLegacy(text, zone); err != nil {
				return 0, err
			}
		}
		switch {
		case !ok:
			return 0, failed(text, patternText)
		case isTime:
			return parsed.Micros * datetime.NanosPerMicro, nil
		case parsed.Zone == nil || call.Result.Kind == types.KindTimestampNTZ:
			parsed.Zone = zone
		}
		instant, ok := parsed.Zone.Join(int64(parsed.Days), parsed.Micros)
		if !ok && call.Mode == plan.Try {
			return 0, function.ErrNull
		}
		return fitting(instant, ok)
	})
}

func unixTimestamp(b *binding) (plan.Expr, error) {
	if len(b.Args) == 0 {
		b.Args, b.Labels = []plan.Expr{currentInstant(b.Now.UnixMicro(), nil)}, []string{"current_timestamp()", defaultPattern}
	}
	instant, err := parse(b, types.Timestamp)
	if err != nil {
		return nil, err
	}
	return b.Call("whole seconds", instant)
}

func dateReader(name string, failure function.Failure) function.Scalar {
	return function.Scalar{
		Name: name, Doc: "Reads a date with a datetime pattern, or as CAST does." + tryNote(failure),
		Example: example(name+"('29/02/2024', 'dd/MM/yyyy')", "2024-02-29"),
		Args:    function.Args(datedInput, function.Optional(types.String)), Failure: failure, Nanos: inMicros,
		Rewrite: func(b *binding) (plan.Expr, error) {
			if len(b.Args) == 1 {
				return convert(b, b.Args[0], types.Date, b.Mode), nil
			}
			instant, err := parse(b, types.Timestamp)
			if err != nil {
				return nil, err
			}
			return convert(b, instant, types.Date, plan.ANSI), nil
		},
	}
}

func timestampReader(name string, failure function.Failure) function.Scalar {
	input := datedInput
	if !strings.HasSuffix(name, "_ntz") {
		input = function.OneOf(datedInput, function.Numeric)
	}
	return function.Scalar{
		Name: name, Doc: "Reads a timestamp with a datetime pattern, or as CAST does." + tryNote(failure),
		Example: example(name+"('29/02/2024 9 PM', 'dd/MM/yyyy h a')", "2024-02-29 21:00:00"),
		Args:    function.Args(input, function.Optional(types.String)), Failure: failure, Nanos: inMicros,
		Rewrite: func(b *binding) (plan.Expr, error) {
			t := timestampType(b)
			if t.Kind == types.KindTimestampNTZ || len(b.Args) == 2 {
				if err := b.Coerce(0, datedInput); err != nil {
					return nil, err
				}
			}
			if len(b.Args) == 1 && b.Mode == plan.Try {
				return convert(b, b.Args[0], t, plan.Legacy), nil
			} else if len(b.Args) == 1 {
				return convert(b, b.Args[0], t, b.Mode), nil
			}
			return parse(b, t)
		},
	}
}

func timeReader(name string, failure function.Failure) function.Scalar {
	text := function.Uncast(types.String)
	return function.Scalar{
		Name: name, Doc: "Reads a time with a datetime pattern, or as CAST does." + tryNote(failure),
		Example: example(name+"('12.34', 'HH.mm')", "12:34:00"),
		Args:    function.Args(text, function.Optional(text)), Failure: failure,
		Rewrite: func(b *binding) (plan.Expr, error) {
			b.CatchArguments()
			e, err := parse(b, types.Time(6))
			if call, ok := e.(*plan.Call); ok {
				call.Null = true
			}
			return e, err
		},
		Label: func(b *binding) string {
			if failure == function.Try {
				return name + "(" + b.Format("to_time") + ")"
			}
			return b.Format(name)
		},
	}
}

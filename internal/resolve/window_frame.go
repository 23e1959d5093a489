package resolve

import (
	"cmp"
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var (
	errFrameOffset = sqlerr.Define("_LEGACY_ERROR_TEMP_0064", "", sqlerr.Parse, "A frame's offset must be a constant.")
	errFrameBound  = function.Mismatch("SPECIFIED_WINDOW_FRAME_INVALID_BOUND", "The frame's end <upper> does not follow its start <lower>.")
	errFrameOrder  = function.Mismatch("SPECIFIED_WINDOW_FRAME_WRONG_COMPARISON", "The frame's start must be <comparison> to its end.")
	errFrameType   = function.Mismatch("SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE", "The frame's <location> bound is <exprType>, not <expectedType>.")
	errFrameTypes  = function.Mismatch("SPECIFIED_WINDOW_FRAME_DIFF_TYPES",
		"The frame's bounds <lower> and <upper> are <lowerType> and <upperType>, and must be of one type.")
	errRangeUnordered = function.Mismatch("RANGE_FRAME_WITHOUT_ORDER", "A RANGE frame needs ORDER BY.")
	errRangeKeys      = function.Mismatch("RANGE_FRAME_MULTI_ORDER", "A RANGE frame with an offset needs just one key in ORDER BY.")
	errRangeType      = function.Mismatch("RANGE_FRAME_INVALID_TYPE", "A key of type <orderSpecType> cannot be offset by <valueBoundaryType>.")
)

// frame is a resolved frame, with what Spark calls it.
type frame struct {
	plan.Frame
	label string
}

// bound is one end of a frame, as it was written.
type bound struct {
	ast.FrameBound
	offset plan.Expr // negative if it precedes; nil if there is none
	label  string
}

// frameOf resolves a call's frame, which is nil if none was written.
func (s *scope) frameOf(call windowFunction, spec windowSpec, written *ast.Frame) (f frame, err error) {
	unbounded, ordered := plan.FrameBound{Unbounded: true}, len(spec.Order) > 0
	implied := plan.Frame{Lower: unbounded, Upper: unbounded}
	fixed := call.declared != nil && call.declared.Frame != nil
	if fixed {
		bound, _ := call.expr.(*plan.AggregateCall) // nil if the call was rewritten
		implied = call.declared.Frame(bound)
	} else if ordered {
		implied = plan.Frame{Range: true, Lower: unbounded}
	}
	f = frame{implied, call.impliedLabel(implied)}
	if required := f.label; written != nil {
		if f, err = s.frame(written, spec); err != nil {
			return f, err
		}
		if fixed && f.Frame != implied {
			return f, errRequiredFrame.New("wf", f.label, "required", required)
		}
	}
	if call.whole && (ordered || f.Frame != implied) {
		return f, errWindowOfWhole.New("aggFunc", quoteExpr(call.label))
	}
	if call.declared != nil && !ordered {
		return f, errUnorderedWindow.New("wf", call.label)
	}
	return f, nil
}

func (call windowFunction) impliedLabel(f plan.Frame) string {
	switch {
	case !f.Lower.Unbounded:
		at := strconv.FormatInt(f.Lower.Rows, 10) + " FOLLOWING"
		if len(call.args) > 1 && call.expr.(*plan.AggregateCall).Name == "lead" { // Spark folds only lag's offset
			at = call.args[1].label + " FOLLOWING"
		}
		return frameLabel(false, at, at)
	case f.Upper.Unbounded:
		return frameLabel(f.Range, "UNBOUNDED PRECEDING", "UNBOUNDED FOLLOWING")
	}
	return frameLabel(f.Range, "UNBOUNDED PRECEDING", "CURRENT ROW")
}

func frameLabel(isRange bool, lower, upper string) string {
	if isRange {
		return "RANGE BETWEEN " + lower + " AND " + upper
	}
	return "ROWS BETWEEN " + lower + " AND " + upper
}

func (s *scope) frame(written *ast.Frame, spec windowSpec) (frame, error) {
	var keyType *types.Type
	if written.Range && len(spec.Order) == 1 {
		keyType = spec.Order[0].Expr.Type()
	}
	lower, err := s.bound(written.Lower, keyType)
	if err != nil {
		return frame{}, err
	}
	upper, err := s.bound(written.Upper, keyType)
	if err != nil {
		return frame{}, err
	}
	f := frame{plan.Frame{Range: written.Range}, frameLabel(written.Range, lower.label, upper.label)}
	if err := s.checkBounds(f, lower, upper); err != nil {
		return f, err
	}
	switch whole := quoteExpr(spec.label(f.label)); {
	case !f.Range:
	case len(spec.Order) == 0 && (!lower.Unbounded || !upper.Unbounded):
		return f, errRangeUnordered.New("sqlExpr", whole)
	case lower.offset == nil && upper.offset == nil:
	case len(spec.Order) > 1:
		return f, errRangeKeys.New("sqlExpr", whole)
	default:
		if t := cmp.Or(lower.offset, upper.offset).Type(); !offsets(t, keyType) {
			return f, errRangeType.New("sqlExpr", whole, "orderSpecType", types.QuoteType(keyType), "valueBoundaryType", types.QuoteType(t))
		}
	}
	if f.Lower, err = s.frameBound(lower, f.Range, spec); err == nil {
		f.Upper, err = s.frameBound(upper, f.Range, spec)
	}
	return f, err
}

// bound resolves one end of a frame. An offset is cast to keyType, if there is one and it can be.
func (s *scope) bound(written ast.FrameBound, keyType *types.Type) (bound, error) {
	b, side := bound{FrameBound: written}, " FOLLOWING"
	if written.Preceding {
		side = " PRECEDING"
	}
	if written.Offset == nil {
		if b.label = "CURRENT ROW"; written.Unbounded {
			b.label = "UNBOUNDED" + side
		}
		return b, nil
	}
	v, err := s.value(written.Offset)
	if err != nil {
		return b, err
	}
	if _, literal := v.expr.(*plan.Literal); !isConstant(v.expr) || !literal && isDated(v.expr.Type()) {
		return b, errFrameOffset.New().At(written.Offset.Span())
	}
	if b.label = v.label + side; written.Preceding {
		if v.expr, err = s.Functions.Call(s.Call, "negative", v.expr); err != nil {
			return b, err
		}
		v.label = "(- " + v.label + ")"
	}
	b.offset = v.expr
	if t := v.expr.Type(); keyType != nil && !isDated(keyType) && !types.Equal(t, keyType) && coerce.CanCast(t, keyType, plan.Legacy) {
		b.offset, b.label = coerce.Cast(v.expr, keyType, coerce.Mode(s.settings()), s.settings(), written.Offset.Span()), v.label+" FOLLOWING"
	}
	return b, nil
}

func isDated(t *types.Type) bool {
	return t.Kind == types.KindDate || t.Kind == types.KindTimestamp || t.Kind == types.KindTimestampNTZ
}

func isInterval(t *types.Type) bool {
	return t.Kind == types.KindYearMonthInterval || t.Kind == types.KindDayTimeInterval || t.Kind == types.KindCalendarInterval
}

// offsets reports whether a RANGE frame can add a value of type t to its key.
func offsets(t, keyType *types.Type) bool {
	switch {
	case keyType.Kind == types.KindDate:
		return t.Kind == types.KindInt || t.Kind == types.KindYearMonthInterval || t.SQL() == "INTERVAL DAY"
	case isDated(keyType):
		return isInterval(t)
	}
	return types.Equal(t, keyType)
}

func (s *scope) checkBounds(f frame, lower, upper bound) error {
	whole := quoteExpr(f.label)
	for i, b := range []bound{lower, upper} {
		if b.offset == nil {
			continue
		}
		t, expected := b.offset.Type(), types.QuoteType(types.Int)
		ok := t.Kind == types.KindInt
		if f.Range {
			ok, expected = t.IsNumeric() || isInterval(t), `("NUMERIC" or "INTERVAL DAY TO SECOND" or "INTERVAL YEAR TO MONTH" or "INTERVAL")`
		}
		if !ok {
			return errFrameType.New("sqlExpr", whole, "location", [...]string{"lower", "upper"}[i], "exprType", types.QuoteType(t), "expectedType", expected)
		}
	}
	params := []string{"sqlExpr", whole, "lower", quoteExpr(lower.label), "upper", quoteExpr(upper.label)}
	switch {
	case lower.Unbounded && !lower.Preceding, upper.Unbounded && upper.Preceding:
		return errFrameBound.New(params...)
	case lower.offset == nil || upper.offset == nil:
		return nil
	case !types.Equal(lower.offset.Type(), upper.offset.Type()):
		return errFrameTypes.New(append(params, "lowerType", types.QuoteType(lower.offset.Type()), "upperType", types.QuoteType(upper.offset.Type()))...)
	case lower.offset.Type().Kind == types.KindCalendarInterval:
		return nil
	}
	from, err := s.fold(lower.offset)
	if err != nil {
		return err
	}
	to, err := s.fold(upper.offset)
	if err != nil {
		return err
	}
	if both := vector.Of(lower.offset.Type(), from, to); to != nil && key.Comparer(both.Type)(both, 0, both, 1) > 0 {
		return errFrameOrder.New("sqlExpr", whole, "comparison", "less than or equal")
	}
	return nil
}

func (s *scope) frameBound(b bound, isRange bool, spec windowSpec) (plan.FrameBound, error) {
	if b.offset == nil {
		return plan.FrameBound{Unbounded: b.Unbounded}, nil
	}
	if !isRange {
		folded, err := s.fold(b.offset)
		rows, ok := folded.(int32)
		if err == nil && !ok {
			err = errFrameOffset.New()
		}
		return plan.FrameBound{Rows: int64(rows)}, err
	}
	order, operator := spec.Order[0], "+"
	if order.Descending {
		operator = "-"
	}
	limit, err := s.Functions.Call(s.Call, operator, order.Expr, b.offset)
	if call, ok := limit.(*plan.Call); ok && call.Result.Kind == types.KindDecimal {
		call.Result = types.Decimal(call.Result.Precision, order.Expr.Type().Scale) // it is compared unscaled
	}
	return plan.FrameBound{Value: limit}, err
}

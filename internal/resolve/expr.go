package resolve

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

func (s *scope) value(e ast.Expr) (value, error) {
	if err := s.effort.reach(1); err != nil {
		return value{}, sqlerr.At(err, e.Span())
	}
	s.effort.depth++
	v, err := s.dispatch(e)
	s.effort.depth--
	if _, isCall := e.(*ast.Call); isCall && err == nil && v.expr != nil {
		err = checkType(v.expr.Type(), 0, new(maxTypeParts))
	}
	if err != nil {
		return value{}, sqlerr.At(err, e.Span())
	}
	return v, nil
}

func (s *scope) dispatch(e ast.Expr) (value, error) {
	switch e := e.(type) {
	case *ast.Literal:
		return s.writtenLiteral(e), nil
	case *ast.TypedLiteral:
		return s.typedLiteral(e)
	case *ast.Parameter:
		return s.parameter(e)
	case *ast.Name:
		return s.name(e)
	case *ast.Spelled:
		return s.spelled(e)
	case *ast.Call:
		return s.call(e)
	case *ast.Case:
		return s.caseWhen(e)
	case *ast.Cast:
		return s.cast(e)
	case *ast.As:
		return s.as(e)
	case *ast.Extract:
		return s.extract(e)
	case *ast.Subquery:
		return s.subquery(e)
	case *ast.Star:
		return value{}, errStarUsage.New("elem", "'*'", "prettyName", "this expression")
	case *ast.NamedArgument:
		return value{}, function.ErrNoKeywords.New("functionName", "this function")
	case *ast.TableArgument:
		return s.tableArgument(e)
	case *ast.QualifyCondition:
		return s.qualifyCondition(e)
	case *ast.Collate:
		return s.collate(e)
	case *ast.Lambda:
		return value{}, errLambdaPlace.New()
	case *ast.UpdateField:
		return s.updateFields(e)
	case *resolved:
		return e.value, nil
	case *derived:
		return s.derived(e)
	case *ast.Over:
		return s.over(e)
	}
	return value{}, sqlerr.Internal("cannot resolve a %T", e)
}

// values resolves a list in which a star stands for several columns.
func (s *scope) values(exprs []ast.Expr) ([]value, error) {
	values := make([]value, 0, len(exprs))
	for _, e := range exprs {
		if star, ok := e.(*ast.Star); ok {
			columns, err := s.star(star)
			if err != nil {
				return nil, sqlerr.At(err, star.Span())
			}
			values = append(values, columns...)
			continue
		}
		v, err := s.value(e)
		if err != nil {
			return nil, err
		}
		values = append(values, v)
	}
	return values, nil
}

func (s *scope) parameter(e *ast.Parameter) (value, error) {
	if e.Value == nil {
		return value{}, errUnboundParameter.New("name", cmp.Or(e.Name, "_"+strconv.Itoa(e.Start)))
	}
	closed := *s.resolver
	closed.outer = nil
	arguments := closed.emptyScope()
	v, err := arguments.value(e.Value)
	if err != nil {
		return value{}, err
	}
	return v, arguments.refuseAggregates()
}

// mostRepeatedText bounds the copies of x in the name of CASE x WHEN …, which
// multiply when x is such a CASE too.
const mostRepeatedText = 4 << 20

var errOperandTooLarge = sqlerr.Define("CASE_OPERAND_TOO_LARGE", "54001", sqlerr.Analysis,
	"The operand of this CASE takes over <limit> MiB of text to repeat for each WHEN. Give it an alias in a subquery.")

func (s *scope) caseWhen(e *ast.Case) (value, error) {
	var operand value
	var err error
	if e.Operand != nil {
		if operand, err = s.value(e.Operand); err != nil {
			return value{}, err
		}
		if len(operand.label)*len(e.Whens) > mostRepeatedText {
			return value{}, errOperandTooLarge.New("limit", strconv.Itoa(mostRepeatedText>>20))
		}
	}
	var args []value
	for _, when := range e.Whens {
		condition, err := s.value(when.Condition)
		if err == nil && e.Operand != nil {
			condition, err = s.apply("=", when.Condition.Span(), operand, condition)
		}
		if err != nil {
			return value{}, err
		}
		result, err := s.value(when.Result)
		if err != nil {
			return value{}, err
		}
		args = append(args, condition, result)
	}
	if e.Else != nil {
		otherwise, err := s.value(e.Else)
		if err != nil {
			return value{}, err
		}
		args = append(args, otherwise)
	}
	return s.apply("when", e.Span(), args...)
}

func (s *scope) cast(e *ast.Cast) (value, error) {
	input, err := s.value(e.Input)
	if err != nil {
		return value{}, err
	}
	mode, keyword := coerce.Mode(s.settings()), "CAST"
	switch e.Mode {
	case ast.CastANSI:
		mode = plan.ANSI
	case ast.CastTry:
		mode, keyword = plan.Try, "TRY_CAST"
	case ast.CastLegacy:
		mode = plan.Legacy
	}
	converted, err := cast.New(input.expr, e.To.WithDefaultCollation(s.Call.Collation).WithoutLengths(), mode, s.settings(), e.Span())
	if err != nil {
		return value{}, err
	}
	v := value{expr: converted, label: keyword + "(" + input.label + " AS " + converted.Type().SQL() + ")"}
	if converted.Type().IsNested() {
		v.label = input.label // Spark prints no cast to these
	}
	if input.named {
		v.title = input.name
	}
	return v, nil
}

func (s *scope) as(e *ast.As) (value, error) {
	v, err := s.value(e.Input)
	if err != nil {
		return value{}, err
	}
	if len(e.Names) != 1 {
		return value{}, errMultiAlias.New("expr", quoteExpr(v.label), "names", strings.Join(e.Names, ", "))
	}
	if e.Metadata != nil {
		v.metadata = *e.Metadata
	}
	name := e.Names[0]
	return value{expr: v.expr, label: v.label + " AS " + types.QuoteIfNeeded(name), name: name, metadata: v.metadata, named: true}, nil
}

package decode

import (
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	pb "github.com/firesteel-sql/firesteel/internal/connect/sparkpb"
	"github.com/firesteel-sql/firesteel/internal/parser"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var errAttributeName = sqlerr.Define("INVALID_ATTRIBUTE_NAME_SYNTAX", "42601", sqlerr.Analysis,
	"The column name <name> is malformed: backticks come in pairs, and enclose a whole part of a name.")

func (d *Decoder) exprs(list []*pb.Expression) []ast.Expr { return each(list, d.expr) }

// expr gives the expressions that can fail the place where the user's code made them.
func (d *Decoder) expr(e *pb.Expression) ast.Expr {
	defer d.leave()
	if !d.enter() {
		return literal(types.Null, nil)
	}
	decoded, origin := d.bareExpr(e), e.GetCommon().GetOrigin().GetPythonOrigin()
	if origin == nil || e.GetExpressionString() != nil {
		return decoded
	}
	pos := ast.Pos{Call: &sqlerr.CallSite{Function: origin.GetFragment(), Place: origin.GetCallSite()}}
	switch decoded := decoded.(type) {
	case *ast.Name:
		decoded.Pos = pos
	case *ast.Call:
		decoded.Pos = pos
	case *ast.Cast:
		decoded.Pos = pos
	case *ast.Extract:
		decoded.Pos = pos
	case *ast.UpdateField:
		decoded.Pos = pos
	}
	return decoded
}

func (d *Decoder) bareExpr(e *pb.Expression) ast.Expr {
	switch op := e.GetExprType().(type) {
	case *pb.Expression_Literal_:
		return literal(d.literal(op.Literal))
	case *pb.Expression_UnresolvedAttribute_:
		name := op.UnresolvedAttribute
		return &ast.Name{Parts: d.columnName(name.GetUnparsedIdentifier()), Plan: (*ast.PlanID)(name.PlanId)}
	case *pb.Expression_UnresolvedStar_:
		star := &ast.Star{Plan: (*ast.PlanID)(op.UnresolvedStar.PlanId)}
		if target, qualified := strings.CutSuffix(op.UnresolvedStar.GetUnparsedTarget(), ".*"); qualified {
			star.Qualifier = d.columnName(target)
		}
		return star
	case *pb.Expression_UnresolvedFunction_:
		return d.call(op.UnresolvedFunction)
	case *pb.Expression_CallFunction:
		return &ast.Call{Name: d.identifier(op.CallFunction.GetFunctionName()), Args: d.exprs(op.CallFunction.GetArguments())}
	case *pb.Expression_NamedArgumentExpression:
		return &ast.NamedArgument{Name: op.NamedArgumentExpression.GetKey(), Value: d.expr(op.NamedArgumentExpression.GetValue())}
	case *pb.Expression_ExpressionString_:
		parsed, err := parser.Expression(d.Settings, op.ExpressionString.GetExpression())
		d.check(err)
		return parsed
	case *pb.Expression_Alias_:
		return d.alias(op.Alias)
	case *pb.Expression_Cast_:
		return d.cast(op.Cast)
	case *pb.Expression_UnresolvedExtractValue_:
		return &ast.Extract{Input: d.expr(op.UnresolvedExtractValue.GetChild()), Key: d.expr(op.UnresolvedExtractValue.GetExtraction())}
	case *pb.Expression_LambdaFunction_:
		params := each(op.LambdaFunction.GetArguments(), func(v *pb.Expression_UnresolvedNamedLambdaVariable) string {
			return strings.Join(v.GetNameParts(), ".")
		})
		return &ast.Lambda{Params: params, Body: d.expr(op.LambdaFunction.GetFunction())}
	case *pb.Expression_UnresolvedNamedLambdaVariable_:
		return &ast.Name{Parts: []string{strings.Join(op.UnresolvedNamedLambdaVariable.GetNameParts(), ".")}}
	case *pb.Expression_UnresolvedRegex_:
		return d.columnsLike(op.UnresolvedRegex)
	case *pb.Expression_UpdateFields_:
		update := &ast.UpdateField{Input: d.expr(op.UpdateFields.GetStructExpression()), Path: d.columnName(op.UpdateFields.GetFieldName())}
		if value := op.UpdateFields.GetValueExpression(); value != nil {
			update.Value = d.expr(value)
		}
		return update
	case *pb.Expression_Window_:
		return d.window(op.Window)
	case *pb.Expression_SubqueryExpression:
		return d.subquery(op.SubqueryExpression)
	case *pb.Expression_SortOrder_:
		d.invalid("asc and desc belong only in a sort, a window or repartitionByRange")
	case *pb.Expression_CommonInlineUserDefinedFunction:
		return d.udfCall(op.CommonInlineUserDefinedFunction)
	default:
		d.check(Unsupported("column expression", e, "expr_type"))
	}
	return nil
}

// columnName splits a name at its dots. Unlike in SQL, a part needs backticks
// only to hold a dot or a backtick.
func (d *Decoder) columnName(text string) []string {
	var parts []string
	for rest := text; ; {
		part, after, ok := cutNamePart(rest)
		if !ok && text != "" {
			d.check(errAttributeName.New("name", text))
			return nil
		}
		if parts = append(parts, part); after == "" {
			return parts
		}
		rest = after[1:]
	}
}

// cutNamePart returns a name's first part, and the rest from its dot.
func cutNamePart(text string) (part, rest string, ok bool) {
	const tick = "`"
	if !strings.HasPrefix(text, tick) {
		part, _, _ = strings.Cut(text, ".")
		return part, text[len(part):], part != "" && !strings.Contains(part, tick)
	}
	for i := 1; i < len(text); i++ {
		if strings.HasPrefix(text[i:], tick+tick) {
			i++
		} else if text[i] == tick[0] {
			rest = text[i+1:]
			return strings.ReplaceAll(text[1:i], tick+tick, tick), rest, rest == "" || rest[0] == '.'
		}
	}
	return "", "", false
}

func (d *Decoder) call(f *pb.Expression_UnresolvedFunction) ast.Expr {
	if f.GetFunctionName() == "distributed_sequence_id" {
		return sequenceID()
	}
	call := &ast.Call{Name: []string{registeredName(f.GetFunctionName())}, Args: d.exprs(f.GetArguments()), Distinct: f.GetIsDistinct()}
	if f.GetIsUserDefinedFunction() {
		call.Name = d.identifier(f.GetFunctionName())
	}
	if f.GetFunctionName() == "count" && len(call.Args) == 1 && !call.Distinct {
		// count(df["*"]) counts rows, as count(*) does.
		if star, ok := call.Args[0].(*ast.Star); ok {
			star.Plan = nil
		}
	}
	return call
}

func (d *Decoder) alias(a *pb.Expression_Alias) *ast.As {
	as := &ast.As{Input: d.expr(a.GetExpr()), Names: a.GetName()}
	if len(as.Names) == 0 {
		d.invalid("an alias has no name")
	}
	if a.GetMetadata() != "" {
		metadata, err := types.ParseMetadata(a.GetMetadata())
		d.check(err)
		as.Metadata = &metadata
	}
	return as
}

var castModes = map[pb.Expression_Cast_EvalMode]ast.CastMode{
	pb.Expression_Cast_EVAL_MODE_LEGACY: ast.CastLegacy,
	pb.Expression_Cast_EVAL_MODE_ANSI:   ast.CastANSI,
	pb.Expression_Cast_EVAL_MODE_TRY:    ast.CastTry,
}

func (d *Decoder) cast(c *pb.Expression_Cast) ast.Expr {
	cast := &ast.Cast{Input: d.expr(c.GetExpr()), Mode: castModes[c.GetEvalMode()]}
	if c.GetType() != nil {
		cast.To = d.dataType(c.GetType())
	} else {
		cast.To = d.typeText(c.GetTypeStr())
	}
	return cast
}

func (d *Decoder) sortKey(order *pb.Expression_SortOrder) ast.SortKey {
	key := ast.SortKey{
		Expr:       d.expr(order.GetChild()),
		Descending: order.GetDirection() == pb.Expression_SortOrder_SORT_DIRECTION_DESCENDING,
		NullsFirst: order.GetNullOrdering() == pb.Expression_SortOrder_SORT_NULLS_FIRST,
	}
	if order.GetNullOrdering() == pb.Expression_SortOrder_SORT_NULLS_UNSPECIFIED {
		key.NullsFirst = !key.Descending
	}
	return key
}

func (d *Decoder) window(w *pb.Expression_Window) ast.Expr {
	window := ast.Window{PartitionBy: d.exprs(w.GetPartitionSpec()), OrderBy: each(w.GetOrderSpec(), d.sortKey)}
	if frame := w.GetFrameSpec(); frame != nil {
		window.Frame = &ast.Frame{
			Range: frame.GetFrameType() == pb.Expression_Window_WindowFrame_FRAME_TYPE_RANGE,
			Lower: d.frameBound(frame.GetLower()), Upper: d.frameBound(frame.GetUpper()),
		}
		window.Frame.Lower.Preceding = window.Frame.Lower.Unbounded
	}
	return &ast.Over{Function: d.expr(w.GetWindowFunction()), Window: window}
}

// frameBound keeps an offset's sign: -1 is "-1 FOLLOWING", as Spark prints it.
func (d *Decoder) frameBound(b *pb.Expression_Window_WindowFrame_FrameBoundary) ast.FrameBound {
	if b.GetValue() != nil {
		return ast.FrameBound{Offset: d.expr(b.GetValue())}
	}
	return ast.FrameBound{Unbounded: b.GetUnbounded()}
}

var subqueryKinds = map[pb.SubqueryExpression_SubqueryType]ast.SubqueryKind{
	pb.SubqueryExpression_SUBQUERY_TYPE_SCALAR: ast.ScalarSubquery,
	pb.SubqueryExpression_SUBQUERY_TYPE_EXISTS: ast.ExistsSubquery,
	pb.SubqueryExpression_SUBQUERY_TYPE_IN:     ast.InSubquery,
}

func (d *Decoder) subquery(s *pb.SubqueryExpression) ast.Expr {
	kind, isValue := subqueryKinds[s.GetSubqueryType()]
	reference, found := d.references[s.GetPlanId()]
	if !found {
		d.invalid("a subquery names plan %d, which is not in scope", s.GetPlanId())
	} else if d.referred++; d.referred > maxReferred {
		d.invalid("it has more than %d subqueries", maxReferred)
	}
	values := d.exprs(s.GetInSubqueryValues())
	if len(values) == 1 {
		// struct(a, b).isin(df) compares column by column.
		if row, ok := values[0].(*ast.Call); ok && len(row.Name) == 1 && row.Name[0] == "struct" {
			values = row.Args
		}
	}
	// Out of scope within itself, so that a plan cannot loop.
	delete(d.references, s.GetPlanId())
	query := d.relation(reference)
	if found {
		d.references[s.GetPlanId()] = reference
	}
	if table := s.GetTableArgOptions(); !isValue {
		return &ast.TableArgument{
			Query: query, PartitionBy: d.exprs(table.GetPartitionSpec()), OrderBy: each(table.GetOrderSpec(), d.sortKey),
			SinglePartition: table.GetWithSinglePartition(),
		}
	}
	return &ast.Subquery{Kind: kind, Query: query, Values: values}
}

package decode

import (
	"github.com/firesteel-sql/firesteel/internal/ast"
	pb "github.com/firesteel-sql/firesteel/internal/connect/sparkpb"
	"github.com/firesteel-sql/firesteel/internal/parser"
	"github.com/firesteel-sql/firesteel/internal/types"
)

func (d *Decoder) relation(r *pb.Relation) ast.Relation {
	defer d.leave()
	if !d.enter() {
		return nil
	}
	relation := d.operator(r)
	if common := r.GetCommon(); common != nil && common.PlanId != nil {
		return &ast.DataFrame{Input: relation, Plan: ast.PlanID(common.GetPlanId())}
	}
	return relation
}

func (d *Decoder) operator(r *pb.Relation) ast.Relation {
	switch op := r.GetRelType().(type) {
	case *pb.Relation_Project:
		if op.Project.GetInput() == nil {
			return &ast.Project{Input: &ast.OneRow{}, Items: d.exprs(op.Project.GetExpressions())}
		}
		return &ast.Project{Input: d.relation(op.Project.GetInput()), Items: d.exprs(op.Project.GetExpressions())}
	case *pb.Relation_Filter:
		return &ast.Filter{Input: d.relation(op.Filter.GetInput()), Condition: d.expr(op.Filter.GetCondition())}
	case *pb.Relation_WithColumns:
		return &ast.WithColumns{Input: d.relation(op.WithColumns.GetInput()), Columns: each(op.WithColumns.GetAliases(), d.column)}
	case *pb.Relation_WithColumnsRenamed:
		return d.rename(op.WithColumnsRenamed)
	case *pb.Relation_ToDf:
		return &ast.ToDF{Input: d.relation(op.ToDf.GetInput()), Names: op.ToDf.GetColumnNames()}
	case *pb.Relation_Drop:
		return &ast.Drop{Input: d.relation(op.Drop.GetInput()), Columns: d.exprs(op.Drop.GetColumns()), Names: op.Drop.GetColumnNames()}
	case *pb.Relation_SubqueryAlias:
		return &ast.Alias{Input: d.relation(op.SubqueryAlias.GetInput()), Name: op.SubqueryAlias.GetAlias()}
	case *pb.Relation_Join:
		return d.join(op.Join)
	case *pb.Relation_LateralJoin:
		j := op.LateralJoin
		join := d.join(&pb.Join{Left: j.GetLeft(), Right: j.GetRight(), JoinType: j.GetJoinType(), JoinCondition: j.GetJoinCondition()})
		join.Lateral = true
		return join
	case *pb.Relation_SetOp:
		return d.setOperation(op.SetOp)
	case *pb.Relation_Aggregate:
		return d.aggregate(op.Aggregate)
	case *pb.Relation_Deduplicate:
		return d.distinct(op.Deduplicate)
	case *pb.Relation_Sort:
		return &ast.Sort{Input: d.relation(op.Sort.GetInput()), Keys: each(op.Sort.GetOrder(), d.sortKey), WithinPartitions: !op.Sort.GetIsGlobal()}
	case *pb.Relation_Limit:
		return &ast.Limit{Input: d.relation(op.Limit.GetInput()), Count: literal(types.Int, op.Limit.GetLimit())}
	case *pb.Relation_Offset:
		return &ast.Offset{Input: d.relation(op.Offset.GetInput()), Count: literal(types.Int, op.Offset.GetOffset())}
	case *pb.Relation_Tail:
		return &ast.Tail{Input: d.relation(op.Tail.GetInput()), Count: int64(op.Tail.GetLimit())}
	case *pb.Relation_Repartition:
		p := op.Repartition
		return &ast.Repartition{Input: d.relation(p.GetInput()), Partitions: d.partitions(&p.NumPartitions), Coalesce: !p.GetShuffle()}
	case *pb.Relation_RepartitionByExpression:
		return d.repartitionBy(op.RepartitionByExpression)
	case *pb.Relation_Hint:
		return &ast.Hint{Input: d.relation(op.Hint.GetInput()), Name: op.Hint.GetName(), Args: d.exprs(op.Hint.GetParameters())}
	case *pb.Relation_Unpivot:
		return d.unpivot(op.Unpivot)
	case *pb.Relation_Sample:
		return d.sample(op.Sample)
	case *pb.Relation_NearestByJoin:
		return d.nearestJoin(op.NearestByJoin)
	}
	for _, family := range []func(*pb.Relation) ast.Relation{d.udfRelation, d.analytics, d.reshaping} {
		if relation := family(r); relation != nil {
			return relation
		}
	}
	return d.leaf(r)
}

func (d *Decoder) leaf(r *pb.Relation) ast.Relation {
	switch op := r.GetRelType().(type) {
	case *pb.Relation_Read:
		return d.read(op.Read)
	case *pb.Relation_Range:
		args := []ast.Expr{
			literal(types.Long, op.Range.GetStart()), literal(types.Long, op.Range.GetEnd()), literal(types.Long, op.Range.GetStep()),
		}
		if op.Range.NumPartitions != nil {
			args = append(args, literal(types.Int, op.Range.GetNumPartitions()))
		}
		return &ast.TableFunction{Name: []string{"range"}, Args: args}
	case *pb.Relation_UnresolvedTableValuedFunction:
		f := op.UnresolvedTableValuedFunction
		return &ast.TableFunction{Name: d.identifier(f.GetFunctionName()), Args: d.exprs(f.GetArguments())}
	case *pb.Relation_LocalRelation:
		return d.local(op.LocalRelation)
	case *pb.Relation_CachedRemoteRelation:
		return d.checkpoint(op.CachedRemoteRelation.GetRelationId())
	case *pb.Relation_CachedLocalRelation:
		return d.cachedLocal(op.CachedLocalRelation.GetHash())
	case *pb.Relation_ChunkedCachedLocalRelation:
		return d.chunkedLocal(op.ChunkedCachedLocalRelation)
	case *pb.Relation_Sql, *pb.Relation_WithRelations:
		if query, ok := d.statement(r).(*ast.Query); ok {
			return query.Relation
		}
		d.notImplemented("a SQL command as the input of a DataFrame")
	case *pb.Relation_Catalog:
		if table := createdTable(op.Catalog); table != nil {
			return table
		}
		d.check(Unsupported("catalog call", op.Catalog, "cat_type"))
	default:
		d.check(Unsupported("DataFrame operation", r, "rel_type"))
	}
	return nil
}

func (d *Decoder) identifier(text string) []string {
	name, err := parser.Name(text)
	d.check(err)
	return name
}

func (d *Decoder) read(r *pb.Read) ast.Relation {
	if r.GetIsStreaming() {
		d.notImplemented("streaming")
	}
	if table := r.GetNamedTable(); table != nil {
		return &ast.Table{Name: d.identifier(table.GetUnparsedIdentifier()), Options: table.GetOptions()}
	}
	source := r.GetDataSource()
	if len(source.GetPredicates()) > 0 {
		d.notImplemented("JDBC")
	}
	read := &ast.Read{Format: source.GetFormat(), Paths: source.GetPaths(), Options: source.GetOptions()}
	if source.GetSchema() != "" {
		read.Schema = d.schemaText(source.GetSchema())
		d.check(types.Struct(read.Schema...).RefuseLengths())
	}
	return read
}

func (d *Decoder) column(alias *pb.Expression_Alias) *ast.As {
	if len(alias.GetName()) != 1 {
		d.invalid("each column of withColumns needs one name")
	}
	return d.alias(alias)
}

func (d *Decoder) rename(r *pb.WithColumnsRenamed) ast.Relation {
	rename := &ast.Rename{Input: d.relation(r.GetInput())}
	if len(r.GetRenameColumnsMap()) > 0 { //nolint:staticcheck // it must not be ignored
		d.notImplemented("withColumnsRenamed from clients older than Spark 4")
	}
	for _, pair := range r.GetRenames() {
		rename.From, rename.To = append(rename.From, pair.GetColName()), append(rename.To, pair.GetNewColName())
	}
	return rename
}

var joinTypes = map[pb.Join_JoinType]ast.JoinType{
	pb.Join_JOIN_TYPE_INNER: ast.InnerJoin, pb.Join_JOIN_TYPE_CROSS: ast.CrossJoin,
	pb.Join_JOIN_TYPE_LEFT_OUTER: ast.LeftJoin, pb.Join_JOIN_TYPE_RIGHT_OUTER: ast.RightJoin,
	pb.Join_JOIN_TYPE_FULL_OUTER: ast.FullJoin,
	pb.Join_JOIN_TYPE_LEFT_SEMI:  ast.SemiJoin, pb.Join_JOIN_TYPE_LEFT_ANTI: ast.AntiJoin,
}

func (d *Decoder) join(j *pb.Join) *ast.Join {
	joinType, known := joinTypes[j.GetJoinType()]
	switch {
	case !known:
		d.invalid("the join type %s is unknown", j.GetJoinType())
	case j.GetJoinDataType() != nil:
		d.notImplemented("joinWith")
	case j.GetJoinCondition() != nil && len(j.GetUsingColumns()) > 0:
		d.invalid("a join has both a condition and columns")
	}
	join := &ast.Join{Left: d.relation(j.GetLeft()), Right: d.relation(j.GetRight()), Type: joinType, Using: j.GetUsingColumns()}
	if j.GetJoinCondition() != nil {
		join.Condition = d.expr(j.GetJoinCondition())
	}
	return join
}

var setKinds = map[pb.SetOperation_SetOpType]ast.SetKind{
	pb.SetOperation_SET_OP_TYPE_UNION:     ast.Union,
	pb.SetOperation_SET_OP_TYPE_INTERSECT: ast.Intersect,
	pb.SetOperation_SET_OP_TYPE_EXCEPT:    ast.Except,
}

func (d *Decoder) setOperation(s *pb.SetOperation) ast.Relation {
	kind, known := setKinds[s.GetSetOpType()]
	if !known || s.GetByName() && kind != ast.Union || s.GetAllowMissingColumns() && !s.GetByName() {
		d.invalid("the set operation %s is unknown, or does not take its options", s.GetSetOpType())
	}
	return &ast.SetOperation{
		Left: d.relation(s.GetLeftInput()), Right: d.relation(s.GetRightInput()),
		Kind: kind, All: s.GetIsAll(), ByName: s.GetByName(), AllowMissing: s.GetAllowMissingColumns(),
	}
}

func (d *Decoder) distinct(r *pb.Deduplicate) ast.Relation {
	if r.GetWithinWatermark() {
		d.notImplemented("streaming")
	}
	if r.GetAllColumnsAsKeys() == (len(r.GetColumnNames()) > 0) {
		d.invalid("dropDuplicates needs either all columns or at least one")
	}
	return &ast.Distinct{Input: d.relation(r.GetInput()), Columns: r.GetColumnNames()}
}

// partitions returns 0 for a count that was not given.
func (d *Decoder) partitions(count *int32) int {
	if count == nil {
		return 0
	}
	if *count <= 0 {
		d.invalid("the number of partitions (%d) must be positive", *count)
	}
	return int(*count)
}

func (d *Decoder) repartitionBy(r *pb.RepartitionByExpression) ast.Relation {
	repartition := &ast.Repartition{Input: d.relation(r.GetInput()), Partitions: d.partitions(r.NumPartitions)}
	for _, e := range r.GetPartitionExprs() {
		if order := e.GetSortOrder(); order != nil {
			repartition.ByRange = append(repartition.ByRange, d.sortKey(order))
		} else if id := e.GetDirectShufflePartitionId(); id != nil {
			repartition.By, repartition.ByID = append(repartition.By, d.expr(id.GetChild())), true
		} else {
			repartition.By = append(repartition.By, d.expr(e))
		}
	}
	if repartition.By != nil && repartition.ByRange != nil {
		d.invalid("either every partition expression has a sort order, or none")
	}
	return repartition
}

package decode

import (
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	pb "github.com/firesteel-sql/firesteel/internal/connect/sparkpb"
	"github.com/firesteel-sql/firesteel/internal/parser"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	errSortAlone = sqlerr.Define("SORT_BY_WITHOUT_BUCKETING", "42601", sqlerr.Analysis, "sortBy must be used together with bucketBy.")
	errBuckets   = sqlerr.Define("_LEGACY_ERROR_TEMP_1312", "42000", sqlerr.Analysis,
		"'<operation>' does not support bucketBy right now. Use saveAsTable.")
	errInsertPartitioned = sqlerr.Define("_LEGACY_ERROR_TEMP_1309", "42000", sqlerr.Analysis,
		"insertInto() can't be used together with partitionBy(): the table has its own partition columns.")
	errTransform = sqlerr.Define("UNSUPPORTED_PARTITION_TRANSFORM", "0A000", sqlerr.Unsupported,
		"A table of files is partitioned by columns, not by <transform>.")
)

// takePath removes the option path, and returns it.
func takePath(options map[string]string) (path *string) {
	for key, value := range options {
		if strings.EqualFold(key, "path") {
			path = &value
			delete(options, key)
		}
	}
	return path
}

// checkBuckets refuses bucketBy and sortBy where they cannot apply.
func (d *Decoder) checkBuckets(w *pb.WriteOperation) {
	switch method := w.GetTable().GetSaveMethod(); {
	case w.GetBucketBy() == nil && len(w.GetSortColumnNames()) > 0:
		d.check(errSortAlone.New())
	case w.GetBucketBy() == nil:
	case w.GetTable() == nil:
		d.check(errBuckets.New("operation", "save"))
	case method == pb.WriteOperation_SaveTable_TABLE_SAVE_METHOD_INSERT_INTO:
		d.check(errBuckets.New("operation", "insertInto"))
	}
}

// writeTable decodes saveAsTable and insertInto.
func (d *Decoder) writeTable(w *pb.WriteOperation, mode ast.SaveMode) ast.Statement {
	name, query := d.identifier(w.GetTable().GetTableName()), d.relation(w.GetInput())
	switch method := w.GetTable().GetSaveMethod(); method {
	case pb.WriteOperation_SaveTable_TABLE_SAVE_METHOD_INSERT_INTO:
		if len(w.GetPartitioningColumns()) > 0 {
			d.check(errInsertPartitioned.New())
		}
		return &ast.Insert{Table: name, Query: query, Overwrite: mode == ast.Overwrite, Options: w.GetOptions()}
	case pb.WriteOperation_SaveTable_TABLE_SAVE_METHOD_SAVE_AS_TABLE:
	default:
		d.invalid("the save method %s is unknown", method)
	}
	spec := ast.TableSpec{Format: w.GetSource(), Location: takePath(w.GetOptions()), Options: w.GetOptions(), PartitionBy: w.GetPartitioningColumns()}
	if b := w.GetBucketBy(); b != nil {
		spec.Buckets = &ast.Buckets{Count: int(b.GetNumBuckets()), By: b.GetBucketColumnNames(), SortBy: w.GetSortColumnNames()}
	}
	d.clusterBy(&spec, w.GetClusteringColumns())
	return &ast.CreateTable{Name: name, Query: query, Mode: mode, TableSpec: spec}
}

func (d *Decoder) writeTo(w *pb.WriteOperationV2) ast.Statement {
	name, query := d.identifier(w.GetTableName()), d.relation(w.GetInput())
	if w.GetWithSchemaEvolution() {
		d.notImplemented("schema evolution")
	}
	switch mode := w.GetMode(); mode {
	case pb.WriteOperationV2_MODE_APPEND, pb.WriteOperationV2_MODE_OVERWRITE, pb.WriteOperationV2_MODE_OVERWRITE_PARTITIONS:
		return insertV2(w, name, query)
	case pb.WriteOperationV2_MODE_CREATE, pb.WriteOperationV2_MODE_REPLACE, pb.WriteOperationV2_MODE_CREATE_OR_REPLACE:
	default:
		d.invalid("the mode %s of writeTo is unknown", mode)
	}
	create := &ast.CreateTable{Name: name, Query: query, Replace: w.GetMode() != pb.WriteOperationV2_MODE_CREATE}
	create.TableSpec = ast.TableSpec{Format: w.GetProvider(), Location: takePath(w.GetOptions()), Options: w.GetOptions(), Properties: w.GetTableProperties()}
	if location, ok := create.Properties["location"]; ok {
		create.Location = &location
		delete(create.Properties, "location")
	}
	for _, e := range d.exprs(w.GetPartitioningColumns()) {
		d.addPartitioning(&create.TableSpec, e)
	}
	d.clusterBy(&create.TableSpec, w.GetClusteringColumns())
	return create
}

func (d *Decoder) clusterBy(spec *ast.TableSpec, columns []string) {
	for _, column := range columns {
		spec.ClusterBy = append(spec.ClusterBy, d.identifier(column))
	}
	d.check(parser.CheckClustering(spec))
}

// insertV2 restates an overwrite of some rows as the options with which save asks for one.
func insertV2(w *pb.WriteOperationV2, name []string, query ast.Relation) ast.Statement {
	insert := &ast.Insert{
		Table: name, Query: query, WriteTo: true, ByName: true,
		Overwrite: w.GetMode() != pb.WriteOperationV2_MODE_APPEND, Options: map[string]string{},
	}
	for key, value := range w.GetOptions() {
		insert.Options[strings.ToLower(key)] = value
	}
	if w.GetMode() == pb.WriteOperationV2_MODE_OVERWRITE_PARTITIONS {
		insert.Options["partitionoverwritemode"] = "dynamic"
	} else if insert.Overwrite && !w.GetOverwriteCondition().GetLiteral().GetBoolean() {
		insert.Options["replacewhere"] = "a condition"
	}
	return insert
}

// addPartitioning reads an argument of partitionedBy: a column, or bucket(n, column).
func (d *Decoder) addPartitioning(spec *ast.TableSpec, e ast.Expr) {
	switch e := e.(type) {
	case *ast.Name:
		spec.PartitionBy = append(spec.PartitionBy, strings.Join(e.Parts, "."))
	case *ast.Call:
		name := strings.Join(e.Name, ".") // a UDF has none
		if len(e.Args) == 2 && name == "bucket" && spec.Buckets == nil {
			count, _ := e.Args[0].(*ast.Literal)
			if column, ok := e.Args[1].(*ast.Name); ok && count != nil {
				n, _ := count.Value.(int32)
				spec.Buckets = &ast.Buckets{Count: int(n), By: []string{strings.Join(column.Parts, ".")}}
				return
			}
		}
		d.check(errTransform.New("transform", types.Quote(name)))
	default:
		d.check(errTransform.New("transform", "an expression"))
	}
}

package ast

import (
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/udf"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Relation is an unresolved query.
type Relation interface {
	Node
	relation()
}

// The leaves.
type (
	// OneRow is the input of a SELECT without FROM.
	OneRow struct{ Pos }

	// Table names a CTE, a view, a table, or files as format.`path`.
	Table struct {
		Pos
		Name    []string
		Options map[string]string
	}

	// Read is spark.read.
	Read struct {
		Pos
		Format  string // "" for the default
		Paths   []string
		Schema  types.Schema // nil to infer
		Options map[string]string
	}

	// Values is an inline table.
	Values struct {
		Pos
		Rows [][]Expr
	}

	// Local is rows held in memory, as from createDataFrame.
	Local struct {
		Pos
		Schema  types.Schema
		Batches []*vector.Batch
		Digest  string       // of the data, if one is at hand
		Table   source.Table // a checkpoint, in place of the other fields
	}

	// TableFunction is a function in FROM; spark.range is range(start, end,
	// step[, partitions]).
	TableFunction struct {
		Pos
		Name []string
		Args []Expr
		UDF  *udf.Definition // a Python function that comes with the call
	}
)

// The operators that SQL and DataFrames share.
type (
	// Alias qualifies its input's columns by Name, and renames them if Columns is set.
	Alias struct {
		Pos
		Input   Relation
		Name    string // "" for a subquery in FROM that has no alias
		Columns []string
	}

	// Project is a select list. One that holds an aggregate function
	// aggregates the whole input.
	Project struct {
		Pos
		Input Relation
		Items []Expr
	}

	// Filter is WHERE.
	Filter struct {
		Pos
		Input     Relation
		Condition Expr
	}

	// Join has at most one of Condition, Using and Natural.
	Join struct {
		Pos
		Left, Right Relation
		Type        JoinType
		Condition   Expr
		Using       []string
		Natural     bool
		Lateral     bool // Right may refer to Left's columns
	}

	// Aggregate is GROUP BY with its select list. A DataFrame's Items start
	// with its grouping expressions.
	Aggregate struct {
		Pos
		Input    Relation
		GroupBy  []Expr
		Sets     [][]Expr // grouping sets, with ROLLUP and CUBE expanded
		All      bool     // GROUP BY ALL
		Items    []Expr
		Ordinals bool // an integer literal in GroupBy is a position in Items
	}

	// Having filters an Aggregate, and may use further aggregate functions.
	Having struct {
		Pos
		Input     Relation
		Condition Expr
	}

	// Sort is ORDER BY, or SORT BY when it is WithinPartitions. An integer
	// literal is a position, and a lone key called ALL may mean every column.
	Sort struct {
		Pos
		Input            Relation
		Keys             []SortKey
		WithinPartitions bool
	}

	// Limit keeps the first Count rows. A nil Count is LIMIT ALL.
	Limit struct {
		Pos
		Input Relation
		Count Expr
	}

	// Offset drops the first Count rows.
	Offset struct {
		Pos
		Input Relation
		Count Expr
	}

	// Distinct keeps one row for each value of Columns, or of the whole row
	// when Columns is nil.
	Distinct struct {
		Pos
		Input   Relation
		Columns []string
	}

	// SetOperation is UNION, INTERSECT or EXCEPT.
	SetOperation struct {
		Pos
		Left, Right  Relation
		Kind         SetKind
		All          bool
		ByName       bool
		AllowMissing bool // by name: a column that one side lacks is null there
	}

	// With puts common table expressions in scope for Body.
	With struct {
		Pos
		Tables    []CTE
		Recursive bool
		Body      Relation
	}

	// Repartition is repartition, coalesce and DISTRIBUTE BY.
	Repartition struct {
		Pos
		Input      Relation
		Partitions int // 0 for the default
		By         []Expr
		ByRange    []SortKey
		Coalesce   bool
		ByID       bool // the one expression of By is the partition's number
	}
)

// The operators that only DataFrames have.
type (
	// DataFrame marks the relation that a [Name] with this Plan refers to.
	DataFrame struct {
		Pos
		Input Relation
		Plan  PlanID
	}

	// WithColumns replaces the columns of the same names, and appends the rest.
	WithColumns struct {
		Pos
		Input   Relation
		Columns []*As
	}

	// Rename is withColumnsRenamed: each From in turn, if there is one, becomes its To.
	Rename struct {
		Pos
		Input    Relation
		From, To []string
	}

	// ToDF renames every column.
	ToDF struct {
		Pos
		Input Relation
		Names []string
	}

	// Drop removes the Columns, and every column called one of Names.
	Drop struct {
		Pos
		Input   Relation
		Columns []Expr
		Names   []string
	}

	// Tail keeps the last Count rows.
	Tail struct {
		Pos
		Input Relation
		Count int64
	}
)

// CTE is one table of a WITH clause.
type CTE struct {
	Pos
	Name       string
	Columns    []string
	Query      Relation
	MostLevels *int // MAX RECURSION LEVEL
}

// JoinType is a join as users write it.
type JoinType uint8

// The join types.
const (
	InnerJoin JoinType = iota
	CrossJoin
	LeftJoin
	RightJoin
	FullJoin
	SemiJoin
	AntiJoin
)

// SetKind is a set operator.
type SetKind uint8

// The set operators.
const (
	Union SetKind = iota
	Intersect
	Except
)

func (*OneRow) relation()        {}
func (*Table) relation()         {}
func (*Read) relation()          {}
func (*Values) relation()        {}
func (*Local) relation()         {}
func (*TableFunction) relation() {}
func (*Alias) relation()         {}
func (*Project) relation()       {}
func (*Filter) relation()        {}
func (*Join) relation()          {}
func (*Aggregate) relation()     {}
func (*Having) relation()        {}
func (*Sort) relation()          {}
func (*Limit) relation()         {}
func (*Offset) relation()        {}
func (*Distinct) relation()      {}
func (*SetOperation) relation()  {}
func (*With) relation()          {}
func (*Repartition) relation()   {}
func (*DataFrame) relation()     {}
func (*WithColumns) relation()   {}
func (*Rename) relation()        {}
func (*ToDF) relation()          {}
func (*Drop) relation()          {}
func (*Tail) relation()          {}

// FormatByName is the format of FROM 'sales.csv', which the file's name tells.
const FormatByName = "by name"

// LateralView adds a generator's columns to each row of Input.
type LateralView struct {
	Pos
	Input     Relation
	Generator *TableFunction
	Outer     bool
	Name      string // "" for none
	Columns   []string
}

func (*LateralView) relation() {}

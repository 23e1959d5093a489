package ast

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

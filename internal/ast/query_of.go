package ast

// QueryOf returns the place of the query inside a statement, or nil if it has
// none, for a front end that is still building the statement.
func QueryOf(statement Statement) *Relation {
	switch s := statement.(type) {
	case *Query:
		return &s.Relation
	case *Explain:
		return &s.Relation
	case *CreateView:
		return &s.Query
	case *Write:
		return &s.Input
	}
	return nil
}

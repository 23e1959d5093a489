package session

import (
	"context"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/source"
)

// InputFiles returns the files of a query's tables, sorted. As in Spark, filters
// prune none, and subqueries within expressions add none.
func (p *Prepared) InputFiles(ctx context.Context) (files []string, err error) {
	defer p.session.finish(&err)
	seen := map[any]bool{}
	for todo := []plan.Node{p.query}; len(todo) > 0; todo = todo[1:] {
		switch node := todo[0].(type) {
		case *plan.SharedScan:
			if !seen[node.Shared] {
				seen[node.Shared], todo = true, append(todo, node.Shared.Query)
			}
		case *plan.Scan:
			if table, ok := node.Table.(source.FileTable); ok {
				more, err := table.Files(p.snapshot.In(ctx))
				if err != nil {
					return nil, err
				}
				files = append(files, more...)
			}
		default:
			todo = append(todo, plan.Inputs(node)...)
		}
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}

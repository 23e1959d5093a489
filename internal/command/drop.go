package command

import (
	"context"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/catalog"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

var errDropKind = analysis("WRONG_COMMAND_FOR_OBJECT_TYPE", "42809",
	"The operation <operation> requires a <requiredType>. But <objectName> is a <foundType>. Use <alternative> instead.")

func (r *Runner) dropTable(ctx context.Context, s *ast.DropTable) error {
	return r.drop(ctx, s.Name, s.IfExists, false)
}

func (r *Runner) dropView(ctx context.Context, s *ast.DropView) error {
	return r.drop(ctx, s.Name, s.IfExists, true)
}

func (r *Runner) drop(ctx context.Context, parts []string, ifExists, view bool) error {
	if r.temporary(parts) != nil && r.DropView(parts[len(parts)-1], r.isGlobal(parts)) {
		return nil
	}
	name, t, err := r.stored(ctx, parts)
	switch {
	case err != nil || t == nil && ifExists:
		return err
	case t == nil:
		return notFound(name.Quoted())
	case view && t.Kind != catalog.View:
		return errDropKind.New("operation", "DROP VIEW", "requiredType", "VIEW", "objectName", t.Dotted(),
			"foundType", string(t.Kind), "alternative", "DROP TABLE")
	case !view && t.Kind == catalog.View:
		return errDropKind.New("operation", "DROP TABLE", "requiredType", "EXTERNAL or MANAGED", "objectName", t.Dotted(),
			"foundType", "VIEW", "alternative", "DROP VIEW")
	}
	if err = r.Catalog.Drop(ctx, t); ifExists && sqlerr.Is(err, catalog.ErrReplaced) {
		return nil // another session was first
	}
	return err
}

package command

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/catalog"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/resolve"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	errSameParameters = analysis("DUPLICATE_ROUTINE_PARAMETER_NAMES", "42734", "<routineName> has several parameters called <names>.")
	errSameReturns    = analysis("DUPLICATE_ROUTINE_RETURNS_COLUMNS", "42711", "<routineName> returns several columns called <columns>.")
	errNotNull        = analysis("USER_DEFINED_FUNCTIONS.NOT_NULL_ON_FUNCTION_PARAMETERS", "42601", "A function's <input> cannot be NOT NULL.")
	errDefaultOrder   = analysis("USER_DEFINED_FUNCTIONS.NOT_A_VALID_DEFAULT_PARAMETER_POSITION", "42601",
		"In <functionName>, <parameterName> has a default, so <nextParameterName> needs one too.")
	errDataAccess  = analysis("INVALID_SQL_FUNCTION_DATA_ACCESS", "42K0E", "A function that reads a table cannot be CONTAINS SQL. Write READS SQL DATA.")
	errNotStored   = legacy("1017", "<name> is a built-in/temporary function. '<cmd>' expects a persistent function.<hintStr>")
	errDropBuiltin = legacy("1255", "Cannot drop built-in function '<functionName>'.")
)

// routine is a SQL function, as it is described and as it is called.
type routine struct {
	*catalog.Function
	callable *resolve.Routine
}

// routineKey names a temporary function. As in Spark, a scalar and a table function may share a name.
type routineKey struct {
	name  string
	table bool
}

func (s *State) temporaryRoutine(name string, table bool) *routine {
	found, _ := s.routines.Load(routineKey{name, table})
	f, _ := found.(*routine)
	return f
}

// TemporaryRoutine implements [resolve.Routines].
func (s *State) TemporaryRoutine(name string, table bool) *resolve.Routine {
	if f := s.temporaryRoutine(name, table); f != nil {
		return f.callable
	}
	return nil
}

func (r *Runner) routineName(database string, parts []string) (catalog.TableName, error) {
	name, err := r.tableName(database, parts)
	name.Name = strings.ToLower(name.Name)
	return name, err
}

// StoredRoutine implements [resolve.Routines].
func (r *Runner) StoredRoutine(ctx context.Context, database string, parts []string) (*resolve.Routine, error) {
	f, err := r.storedRoutine(ctx, database, parts)
	if f == nil {
		return nil, err
	}
	return f.callable, nil
}

func (r *Runner) storedRoutine(ctx context.Context, database string, parts []string) (*routine, error) {
	name, err := r.routineName(database, parts)
	if known := r.foundRoutines[name]; known != nil || err != nil {
		return known, err
	}
	f, err := r.Catalog.Function(ctx, name)
	if f == nil {
		return nil, err
	}
	settings, err := conf.NewStore(f.Settings)
	if err != nil {
		return nil, err
	}
	if r.foundRoutines == nil {
		r.foundRoutines = map[catalog.TableName]*routine{}
	}
	r.foundRoutines[name] = &routine{f, &resolve.Routine{
		Name: name.Parts(), Parameters: types.Schema(f.Parameters), Returns: types.Schema(f.Returns), Table: f.Table,
		Body: f.Body, Settings: settings.Settings(), Database: f.Database, ReadsData: f.ReadsData,
	}}
	return r.foundRoutines[name], nil
}

func (r *Runner) createFunction(ctx context.Context, s *ast.CreateFunction) error {
	name, err := r.routineName("", s.Name)
	if err == nil {
		err = r.checkSignature(s)
	}
	if err != nil {
		return err
	}
	callable := &resolve.Routine{Name: name.Parts(), Parameters: s.Parameters, Returns: s.Returns, Table: s.Table, Body: s.Body}
	if s.Temporary {
		callable.Name = []string{name.Name}
	}
	deterministic, err := callable.Define(ctx, r.Env)
	if err != nil {
		return err
	}
	if callable.ReadsData && s.ReadsData != nil && !*s.ReadsData {
		return errDataAccess.New()
	}
	callable.ReadsData = *cmp.Or(s.ReadsData, &callable.ReadsData)
	f := &catalog.Function{
		Parameters: catalog.Schema(s.Parameters), Returns: catalog.Schema(callable.Returns), Table: s.Table, Body: s.Body,
		Database: callable.Database, Settings: r.capturedSettings(), Comment: s.Comment,
		Deterministic: *cmp.Or(s.Deterministic, &deterministic), ReadsData: callable.ReadsData, Created: time.Now().UTC(),
	}
	if s.Temporary {
		if !s.Replace && (r.temporaryRoutine(name.Name, s.Table) != nil || !s.Table && r.Env.Functions.Has(name.Name)) {
			return catalog.FunctionExists(types.Quote(name.Name))
		}
		r.routines.Store(routineKey{name.Name, s.Table}, &routine{f, callable})
		return nil
	}
	if err = r.Catalog.CreateFunction(ctx, name, f, s.Replace); s.IfNotExists && sqlerr.Is(err, catalog.ErrFunctionExists) {
		return nil
	}
	return err
}

func (r *Runner) checkSignature(s *ast.CreateFunction) error {
	name := s.Name[len(s.Name)-1]
	if repeated := r.repeated(s.Parameters); repeated != "" {
		return errSameParameters.New("routineName", name, "names", repeated)
	}
	if repeated := r.repeated(s.Returns); repeated != "" {
		return errSameReturns.New("routineName", name, "columns", repeated)
	}
	for _, column := range slices.Concat(s.Parameters, s.Returns) {
		if !column.Nullable {
			return errNotNull.New("input", column.Name+" "+column.Type.SQL())
		}
		if err := column.Type.RefuseLengths(); err != nil {
			return err
		}
	}
	for i := 1; i < len(s.Parameters); i++ {
		_, before := s.Parameters[i-1].Meta(types.DefaultKey)
		if _, ok := s.Parameters[i].Meta(types.DefaultKey); before && !ok {
			return errDefaultOrder.New("functionName", types.Quote(name),
				"parameterName", types.Quote(s.Parameters[i-1].Name), "nextParameterName", types.Quote(s.Parameters[i].Name))
		}
	}
	return nil
}

// repeated returns a name that several columns have, in quotes, or "".
func (r *Runner) repeated(columns types.Schema) string {
	for i, column := range columns {
		if r.column(columns, column.Name) < i {
			return types.Quote(r.fold(column.Name))
		}
	}
	return ""
}

// storedOnly finds a function for a statement that takes no temporary or built-in one.
func (r *Runner) storedOnly(ctx context.Context, parts []string, statement, hint string) (*routine, error) {
	if name := strings.ToLower(parts[0]); len(parts) == 1 &&
		(r.Env.Functions.Has(name) || r.temporaryRoutine(name, false) != nil || r.temporaryRoutine(name, true) != nil) {
		return nil, errNotStored.New("name", name, "cmd", statement, "hintStr", hint)
	}
	f, err := r.storedRoutine(ctx, "", parts)
	if f == nil && err == nil {
		err = r.noFunction(parts)
	}
	return f, err
}

func (r *Runner) dropFunction(ctx context.Context, s *ast.DropFunction) error {
	name, _ := r.routineName("", s.Name) // storedOnly reports a bad one
	if !s.Temporary {
		switch _, err := r.storedOnly(ctx, s.Name, "DROP FUNCTION", " Qualify the name to drop a persistent one."); {
		case s.IfExists && sqlerr.Is(err, function.ErrUnknown):
			return nil
		case err != nil:
			return err
		}
		return r.Catalog.DropFunction(ctx, name)
	}
	for _, table := range []bool{false, true} {
		if _, dropped := r.routines.LoadAndDelete(routineKey{name.Name, table}); dropped {
			return nil
		}
	}
	switch {
	case r.Env.Functions.Has(name.Name):
		return errDropBuiltin.New("functionName", name.Name)
	case s.IfExists:
		return nil
	}
	return function.ErrNoRoutine.New("routineName", types.Quote(name.Name))
}

// refreshFunction only checks the name: each statement reads a function afresh.
func (r *Runner) refreshFunction(ctx context.Context, s *ast.RefreshFunction) error {
	_, err := r.storedOnly(ctx, s.Name, "REFRESH FUNCTION", "")
	return err
}

package catalog

import (
	"context"
	"time"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// ErrFunctionExists is the condition of a function's name that is taken.
var ErrFunctionExists = sqlerr.Define("ROUTINE_ALREADY_EXISTS", "42723", sqlerr.Analysis,
	"Cannot create the <newRoutineType> <routineName> because a <existingRoutineType> of that name already exists.")

// Function is a function whose body is SQL.
type Function struct {
	Parameters    Schema            `json:"parameters"`
	Returns       Schema            `json:"returns"` // one column for a scalar
	Table         bool              `json:"table,omitempty"`
	Body          string            `json:"body"`
	Database      string            `json:"database"` // in which its names are looked up
	Settings      map[string]string `json:"settings,omitempty"`
	Comment       *string           `json:"comment,omitempty"`
	Deterministic bool              `json:"deterministic"`
	ReadsData     bool              `json:"readsData"`
	Created       time.Time         `json:"created"`
}

func functionsFolder(database string) string { return "functions/" + database }

func functionFile(n TableName) string { return functionsFolder(n.Database) + "/" + n.Name + ".json" }

// Function returns a function, or nil if there is none.
func (c *Catalog) Function(ctx context.Context, name TableName) (*Function, error) {
	if err := c.settle(ctx); err != nil || !validName(name.Database) || !validName(name.Name) {
		return nil, err
	}
	f := new(Function)
	if found, err := c.read(functionFile(name), f); !found {
		return nil, err
	}
	if len(f.Returns) == 0 {
		return nil, errCorrupt.New("path", c.path(functionFile(name)), "reason", "it describes no function")
	}
	return f, nil
}

// Functions returns the names of a database's functions, sorted.
func (c *Catalog) Functions(ctx context.Context, database string) ([]string, error) {
	if _, err := c.Database(ctx, database); err != nil {
		return nil, err
	}
	return c.list(functionsFolder(database))
}

// CreateFunction stores a function, or fails with [ErrFunctionExists].
func (c *Catalog) CreateFunction(ctx context.Context, name TableName, f *Function, replace bool) error {
	if !validName(name.Name) {
		return errName.New("name", types.Quote(name.Name))
	}
	return c.locked(ctx, func() error {
		if _, err := c.database(name.Database); err != nil {
			return err
		}
		if taken, err := exists(c.path(functionFile(name))); err != nil {
			return c.failed(err)
		} else if taken && !replace {
			return FunctionExists(types.Quote(name.Database) + "." + types.Quote(name.Name))
		}
		return c.write(functionFile(name), encode(f))
	})
}

// FunctionExists returns an error of [ErrFunctionExists].
func FunctionExists(quotedName string) error {
	return ErrFunctionExists.New("routineName", quotedName, "newRoutineType", "routine", "existingRoutineType", "routine")
}

// DropFunction removes a function that [Catalog.Function] has found.
func (c *Catalog) DropFunction(ctx context.Context, name TableName) error {
	return c.locked(ctx, func() error {
		defer syncFolder(c.path(functionsFolder(name.Database)))
		return c.failed(removeAll(c.path(functionFile(name))))
	})
}

// Package catalog keeps databases, tables and views under a warehouse folder,
// for any number of processes at once.
//
//	.firesteel-catalog/
//	    lock                        held by whoever changes anything
//	    pending.json                a change of several steps, until it is done
//	    databases/NAME.json
//	    tables/DATABASE/NAME.json   a table or a view
//	    functions/DATABASE/NAME.json
//
// A file is replaced at one stroke, so readers take no lock. A change that also
// moves or deletes a managed table's data is written down first, and whoever
// finds that record finishes it. Nothing is on disk until something is stored.
//
// Names are compared as they are given: callers fold their case.
package catalog

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

const (
	// Name is what SQL calls the catalog.
	Name = "spark_catalog"
	// DefaultDatabase always exists.
	DefaultDatabase = "default"

	homeFolder = ".firesteel-catalog"
	localURI   = "file:"
)

var (
	errName = sqlerr.Define("INVALID_SCHEMA_OR_RELATION_NAME", "42602", sqlerr.Analysis,
		"<name> is not a valid name for a table or a database. Use up to 200 letters, digits and underscores.")
	// ErrNoDatabase is the condition of a database that does not exist.
	ErrNoDatabase = sqlerr.Define("SCHEMA_NOT_FOUND", "42704", sqlerr.Analysis,
		"The schema <schemaName> cannot be found.")
	errDatabaseExists = sqlerr.Define("SCHEMA_ALREADY_EXISTS", "42P06", sqlerr.Analysis,
		"Cannot create schema <schemaName> because it already exists.")
	errNotEmpty = sqlerr.Define("SCHEMA_NOT_EMPTY", "2BP01", sqlerr.Analysis,
		"Cannot drop a schema <schemaName> because it contains objects. Add CASCADE to drop them too.")
	errDropDefault = sqlerr.Define("UNSUPPORTED_FEATURE.DROP_DATABASE", "0A000", sqlerr.Analysis,
		"The database <database> cannot be dropped.")
)

// Catalog is the catalog of one warehouse. It is safe for concurrent use.
type Catalog struct {
	warehouse string // a URI
	root      string // its path; "" unless it is on the local disk
}

// Open returns the catalog of the warehouse with the given URI. It touches no file.
func Open(warehouse string) *Catalog {
	c := &Catalog{warehouse: strings.TrimSuffix(warehouse, "/")}
	if root, ok := localPath(warehouse); ok {
		c.warehouse, c.root = localURI+root, root
	}
	return c
}

func localPath(uri string) (string, bool) {
	path, ok := strings.CutPrefix(uri, localURI)
	return filepath.Clean(path), ok
}

var namePattern = regexp.MustCompile(`^\w+$`)

// validName reports whether a name is one that Spark allows, and so is safe in a path.
func validName(name string) bool { return len(name) <= 200 && namePattern.MatchString(name) }

// Database is a namespace of tables and views.
type Database struct {
	Name       string            `json:"-"`
	Comment    string            `json:"comment,omitempty"`
	Collation  string            `json:"collation,omitempty"` // the default of its new tables and views
	Location   string            `json:"location"`            // the URI of the folder of its new managed tables
	Owner      string            `json:"owner,omitempty"`
	Created    time.Time         `json:"created,omitzero"`
	Properties map[string]string `json:"properties,omitempty"`
}

func databaseFile(name string) string { return "databases/" + name + ".json" }

func quotedDatabase(name string) string { return types.Quote(Name) + "." + types.Quote(name) }

// Database returns a database, or [ErrNoDatabase].
func (c *Catalog) Database(ctx context.Context, name string) (*Database, error) {
	if err := c.settle(ctx); err != nil {
		return nil, err
	}
	return c.database(name)
}

func (c *Catalog) database(name string) (*Database, error) {
	d := &Database{Name: name, Location: "."}
	found := false
	if validName(name) {
		var err error
		if found, err = c.read(databaseFile(name), d); err != nil {
			return nil, err
		}
	}
	if !found && name != DefaultDatabase {
		return nil, ErrNoDatabase.New("schemaName", quotedDatabase(name))
	}
	d.Location = c.absolute(d.Location)
	return d, nil
}

// Databases returns the names of the databases, sorted.
func (c *Catalog) Databases(ctx context.Context) ([]string, error) {
	if err := c.settle(ctx); err != nil {
		return nil, err
	}
	names, err := c.list("databases")
	names = append(names, DefaultDatabase)
	slices.Sort(names)
	return slices.Compact(names), err
}

// CreateDatabase stores a new database. Without a Location it lies in the warehouse.
func (c *Catalog) CreateDatabase(ctx context.Context, d Database, ifNotExists bool) error {
	if !validName(d.Name) {
		return errName.New("name", types.Quote(d.Name))
	}
	if d.Created = time.Now().UTC(); d.Location == "" {
		d.Location = c.warehouse + "/" + d.Name + ".db"
	}
	return c.locked(ctx, func() error {
		switch _, err := c.database(d.Name); {
		case err == nil && ifNotExists:
			return nil
		case err == nil:
			return errDatabaseExists.New("schemaName", types.Quote(d.Name))
		case !sqlerr.Is(err, ErrNoDatabase):
			return err
		}
		return c.putDatabase(d)
	})
}

func (c *Catalog) putDatabase(d Database) error {
	d.Location = c.relative(d.Location)
	return c.write(databaseFile(d.Name), encode(d))
}

// AlterDatabase stores what change makes of a database.
func (c *Catalog) AlterDatabase(ctx context.Context, name string, change func(*Database)) error {
	return c.locked(ctx, func() error {
		d, err := c.database(name)
		if err != nil {
			return err
		}
		change(d)
		return c.putDatabase(*d)
	})
}

// DropDatabase removes a database, and with cascade its tables and views. Of the
// files in its folder, it deletes just those of its managed tables.
func (c *Catalog) DropDatabase(ctx context.Context, name string, cascade bool) error {
	if name == DefaultDatabase {
		return errDropDefault.New("database", quotedDatabase(name))
	}
	if _, err := c.Database(ctx, name); err != nil {
		return err
	}
	return c.locked(ctx, func() error {
		d, err := c.database(name)
		if err != nil {
			return err
		}
		tables, err := c.tables(name)
		if err != nil {
			return err
		}
		functions, err := c.list(functionsFolder(name))
		if err != nil {
			return err
		}
		if len(tables)+len(functions) > 0 && !cascade {
			return errNotEmpty.New("schemaName", types.Quote(name))
		}
		drop := change{Forget: []string{databaseFile(name), tablesFolder(name), functionsFolder(name)}}
		for _, t := range tables {
			drop.Delete = append(drop.Delete, c.ownedFolders(t)...)
		}
		err = c.commit(drop)
		if folder, ok := localPath(d.Location); ok && err == nil {
			sweep(folder)
			_ = remove(folder) // it stays if it holds anything else
		}
		return err
	})
}

// list returns the names of the records in a folder of the catalog, sorted.
func (c *Catalog) list(folder string) ([]string, error) {
	if c.root == "" {
		return nil, nil
	}
	entries, err := readFolder(c.path(folder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, c.failed(err)
	}
	var names []string
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".json"); ok && validName(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, nil
}

// relative returns a URI as it is stored: one inside the warehouse is a path
// from there, so that the warehouse can be moved or copied.
func (c *Catalog) relative(uri string) string {
	if rest, ok := strings.CutPrefix(uri, c.warehouse); ok && (rest == "" || rest[0] == '/') {
		return "." + rest
	}
	return uri
}

func (c *Catalog) absolute(stored string) string {
	if rest, ok := strings.CutPrefix(stored, "."); ok {
		return c.warehouse + rest
	}
	return stored
}

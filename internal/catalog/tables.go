package catalog

import (
	"context"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	// ErrNoTable is the condition of a table or view that does not exist.
	ErrNoTable = sqlerr.Define("TABLE_OR_VIEW_NOT_FOUND", "42P01", sqlerr.Analysis,
		"The table or view <relationName> cannot be found.")
	// ErrTableExists is the condition of a name that is taken.
	ErrTableExists = sqlerr.Define("TABLE_OR_VIEW_ALREADY_EXISTS", "42P07", sqlerr.Analysis,
		"Cannot create table or view <relationName> because it already exists.")
	errLocation = sqlerr.Define("LOCATION_ALREADY_EXISTS", "42710", sqlerr.Runtime,
		"Cannot name the managed table as <identifier>, as its associated location <location> already exists. "+
			"Choose another name, or remove that folder.")
	// ErrReplaced is the condition of a table that is no longer the one that a statement found.
	ErrReplaced = sqlerr.Define("TABLE_CHANGED_CONCURRENTLY", "40000", sqlerr.Analysis,
		"<tableName> was dropped or replaced while the statement ran. Nothing has been changed.")
)

func tablesFolder(database string) string { return "tables/" + database }

func tableFile(n TableName) string { return tablesFolder(n.Database) + "/" + n.Name + ".json" }

// Table returns a table or a view, or nil if there is none.
func (c *Catalog) Table(ctx context.Context, name TableName) (*Table, error) {
	if err := c.settle(ctx); err != nil {
		return nil, err
	}
	return c.table(name)
}

func (c *Catalog) table(name TableName) (*Table, error) {
	if !validName(name.Database) || !validName(name.Name) {
		return nil, nil
	}
	t := &Table{TableName: name}
	if found, err := c.read(tableFile(name), t); !found {
		return nil, err
	}
	if !t.wellFormed() {
		return nil, errCorrupt.New("path", c.path(tableFile(name)), "reason", "it describes no table or view")
	}
	t.Location, t.PartitionLocations = c.absolute(t.Location), mapValues(t.PartitionLocations, c.absolute)
	return t, nil
}

// Tables returns the tables and views of a database, by name.
func (c *Catalog) Tables(ctx context.Context, database string) ([]*Table, error) {
	if _, err := c.Database(ctx, database); err != nil {
		return nil, err
	}
	return c.tables(database)
}

func (c *Catalog) tables(database string) ([]*Table, error) {
	names, err := c.list(tablesFolder(database))
	var tables []*Table
	for i := 0; i < len(names) && err == nil; i++ {
		var t *Table
		if t, err = c.table(TableName{database, names[i]}); t != nil {
			tables = append(tables, t)
		}
	}
	return tables, err
}

func (c *Catalog) entry(t Table) json.RawMessage {
	t.Location, t.PartitionLocations = c.relative(t.Location), mapValues(t.PartitionLocations, c.relative)
	return encode(t)
}

func mapValues(locations map[string]string, f func(string) string) map[string]string {
	mapped := maps.Clone(locations)
	for key, location := range mapped {
		mapped[key] = f(location)
	}
	return mapped
}

// ownedFolders returns what goes when a table is dropped.
func (c *Catalog) ownedFolders(t *Table) []string {
	if t == nil || t.Kind != Managed {
		return nil
	}
	return []string{c.relative(t.Location)}
}

// place checks that t may be stored under its name, in the place of old if that
// is not nil, and gives a managed table its location.
func (c *Catalog) place(t, old *Table) error {
	if !validName(t.Name) {
		return errName.New("name", types.Quote(t.Name))
	}
	d, err := c.database(t.Database)
	if err != nil {
		return err
	}
	switch current, err := c.table(t.TableName); {
	case err != nil:
		return err
	case current != nil && old == nil:
		return ErrTableExists.New("relationName", t.Quoted())
	case old != nil && (current == nil || !current.Created.Equal(old.Created)):
		return ErrReplaced.New("tableName", t.Quoted())
	case t.Kind != Managed:
		return nil
	}
	t.Location = strings.TrimSuffix(d.Location, "/") + "/" + t.Name
	folder, local := localPath(t.Location)
	if !local {
		return sqlerr.NotImplemented("a managed table that is not on a local disk (%s); give the table a LOCATION", t.Location)
	}
	if old != nil && old.Kind == Managed && old.Location == t.Location {
		return nil
	}
	entries, err := readFolder(folder)
	taken := len(entries) > 0
	if missing(err) { // as a folder
		taken, err = exists(folder)
	}
	if taken {
		return errLocation.New("location", "'"+t.Location+"'", "identifier", t.Quoted())
	}
	return c.failed(err)
}

// Create stores a table or a view, in the place of old if that is not nil.
//
// If fill is not nil, it is first called to write the table's data to a location.
// A managed table's data is made apart, so that it appears with the table, and
// the old table stays whole until then.
func (c *Catalog) Create(ctx context.Context, t, old *Table, fill func(location string) error) (err error) {
	if err := c.settle(ctx); err != nil {
		return err
	}
	err = c.place(t, old)
	if sqlerr.Is(err, errLocation) { // perhaps by a table that is appearing just now
		err = c.locked(ctx, func() error { return c.place(t, old) })
	}
	if err != nil {
		return err
	}
	var ch change
	location := t.Location
	if t.Kind == Managed {
		var s *stage
		err = c.locked(ctx, func() (err error) {
			s, err = newStage(filepath.Dir(c.folder(t.Location)))
			return c.failed(err)
		})
		if err != nil {
			return err
		}
		defer func() {
			if sqlerr.Is(err, errUnfinished) { // whoever finishes the change needs the stage
				_ = s.lease.Close()
			} else {
				s.close()
			}
		}()
		location = localURI + s.folder + "/new"
		ch.Move = &move{From: c.relative(location), Aside: c.relative(localURI + s.folder + "/old")}
		if fill == nil {
			fill = func(string) error { return c.failed(makeFolder(c.folder(location))) }
		}
	}
	if fill != nil {
		if err := fill(location); err != nil {
			return err
		}
	}
	return c.locked(ctx, func() error {
		if err := c.place(t, old); err != nil {
			return err
		}
		if t.Created = time.Now().UTC(); ch.Move != nil {
			ch.Move.To = c.relative(t.Location)
		}
		ch.Put = map[string]json.RawMessage{tableFile(t.TableName): c.entry(*t)}
		ch.Delete = slices.DeleteFunc(c.ownedFolders(old), func(folder string) bool {
			return strings.HasPrefix(t.Location+"/", c.absolute(folder)+"/")
		})
		return c.commit(ch)
	})
}

// current runs do under the lock, on the latest state of a table that was read earlier.
func (c *Catalog) current(ctx context.Context, seen *Table, do func(*Table) error) error {
	return c.locked(ctx, func() error {
		t, err := c.table(seen.TableName)
		if err != nil {
			return err
		}
		if t == nil || !t.Created.Equal(seen.Created) {
			return ErrReplaced.New("tableName", seen.Quoted())
		}
		return do(t)
	})
}

// Alter runs change on the latest state of a table, while nothing else in the
// catalog changes, and stores what it makes of it. change must not use the catalog.
func (c *Catalog) Alter(ctx context.Context, seen *Table, change func(*Table) error) error {
	return c.current(ctx, seen, func(t *Table) error {
		before := c.entry(*t)
		if err := change(t); err != nil {
			return err
		}
		if after := c.entry(*t); !slices.Equal(before, after) {
			return c.write(tableFile(t.TableName), after)
		}
		return nil
	})
}

// Rename gives a table or a view another name in its database, and moves a managed table's data.
func (c *Catalog) Rename(ctx context.Context, seen *Table, name string) error {
	return c.current(ctx, seen, func(t *Table) error {
		ch, from := change{Forget: []string{tableFile(t.TableName)}}, t.Location
		t.Name = name
		if err := c.place(t, nil); err != nil {
			return err
		}
		if t.Location != from {
			ch.Move = &move{From: c.relative(from), To: c.relative(t.Location)}
			t.PartitionLocations = mapValues(t.PartitionLocations, func(location string) string {
				if below, ok := strings.CutPrefix(location, from+"/"); ok {
					return t.Location + "/" + below
				}
				return location
			})
		}
		ch.Put = map[string]json.RawMessage{tableFile(t.TableName): c.entry(*t)}
		return c.commit(ch)
	})
}

// Drop removes a table or a view, and deletes a managed table's data.
func (c *Catalog) Drop(ctx context.Context, seen *Table) error {
	return c.current(ctx, seen, func(t *Table) error {
		return c.commit(change{Forget: []string{tableFile(t.TableName)}, Delete: c.ownedFolders(t)})
	})
}

package catalog

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newCatalog(t *testing.T) *Catalog { return Open(localURI + t.TempDir() + "/warehouse") }

func managed(name, column string) *Table {
	return &Table{TableName: TableName{DefaultDatabase, name}, Kind: Managed, Format: "text", Schema: Schema{{Name: column, Type: types.String}}}
}

// filling writes one file, whose name is the table's column.
func filling(column string) func(string) error {
	return func(location string) error {
		folder, _ := localPath(location)
		return errors.Join(os.Mkdir(folder, 0o777), os.WriteFile(filepath.Join(folder, column), nil, 0o666))
	}
}

func create(t *testing.T, c *Catalog, name, column string) *Table {
	t.Helper()
	table := managed(name, column)
	check(t, c.Create(t.Context(), table, nil, filling(column)))
	return table
}

// state lists each table with its column, and then each file outside the catalog's own.
func state(t *testing.T, c *Catalog) string {
	t.Helper()
	tables, err := c.Tables(t.Context(), DefaultDatabase)
	check(t, err)
	var found []string
	for _, table := range tables {
		found = append(found, table.Name+"("+table.Schema[0].Name+")")
	}
	check(t, fs.WalkDir(os.DirFS(c.root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(path, homeFolder) {
			found = append(found, path)
		}
		return err
	}))
	return strings.Join(found, " ")
}

func wantState(t *testing.T, c *Catalog, want string) {
	t.Helper()
	if got := state(t, c); got != want {
		t.Errorf("the warehouse holds %q, want %q", got, want)
	}
}

func TestLookingAndFailingMakeNoFiles(t *testing.T) {
	c, ctx := newCatalog(t), t.Context()
	names, err := c.Databases(ctx)
	if check(t, err); !slices.Equal(names, []string{DefaultDatabase}) {
		t.Errorf("the databases are %v", names)
	}
	if tables, err := c.Tables(ctx, DefaultDatabase); tables != nil || err != nil {
		t.Errorf("the tables are %v, %v", tables, err)
	}
	if err := c.DropDatabase(ctx, "none", true); !sqlerr.Is(err, ErrNoDatabase) {
		t.Error(err)
	}
	for _, name := range []string{"", ".", "..", "../up", "a/b", "a\x00", "a\n", homeFolder, "x.db", strings.Repeat("n", 201)} {
		if err := c.Create(ctx, managed(name, "a"), nil, nil); !sqlerr.Is(err, errName) {
			t.Errorf("the table %q: %v", name, err)
		}
		if err := c.CreateDatabase(ctx, Database{Name: name}, false); !sqlerr.Is(err, errName) {
			t.Errorf("the database %q: %v", name, err)
		}
		if table, err := c.Table(ctx, TableName{name, name}); table != nil || err != nil {
			t.Errorf("looking for %q: %v, %v", name, table, err)
		}
	}
	if made, _ := exists(c.root); made {
		t.Error("the warehouse was made")
	}
}

func TestWritersTakeTurns(t *testing.T) {
	c := newCatalog(t)
	shared := create(t, c, "shared", "a")
	const writers = 8
	var group sync.WaitGroup
	won := make(chan string, writers)
	for i := range writers {
		group.Go(func() {
			own, name := Open(c.warehouse), fmt.Sprint("c", i)
			err := own.Create(t.Context(), managed("raced", name), nil, filling(name))
			if err == nil {
				won <- name
			} else if !sqlerr.Is(err, ErrTableExists) {
				t.Error(err)
			}
			err = own.Alter(t.Context(), shared, func(table *Table) error {
				table.Schema = append(table.Schema, types.Field{Name: name, Type: types.Int})
				return nil
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	if group.Wait(); len(won) != 1 {
		t.Fatalf("%d writers made one table", len(won))
	}
	winner := <-won
	wantState(t, c, "raced("+winner+") shared(a) raced/"+winner+" shared/a")
	if table, _ := c.Table(t.Context(), shared.TableName); len(table.Schema) != 1+writers {
		t.Errorf("changes were lost: %v", table.Schema)
	}
}

func TestAReplacedTableIsNotChanged(t *testing.T) {
	c := newCatalog(t)
	seen := create(t, c, "t", "a")
	check(t, c.Create(t.Context(), managed("t", "b"), seen, filling("b")))
	for _, err := range []error{c.Drop(t.Context(), seen), c.Rename(t.Context(), seen, "u"), c.Create(t.Context(), managed("t", "c"), seen, nil)} {
		if !sqlerr.Is(err, ErrReplaced) {
			t.Error(err)
		}
	}
	wantState(t, c, "t(b) t/b")
}

func TestAFailedReplacementKeepsTheTable(t *testing.T) {
	c, broken := newCatalog(t), errors.New("broken")
	old := create(t, c, "t", "a")
	err := c.Create(t.Context(), managed("t", "b"), old, func(location string) error { return errors.Join(filling("b")(location), broken) })
	if !errors.Is(err, broken) {
		t.Error(err)
	}
	wantState(t, c, "t(a) t/a")
}

// A process may die after any step of a change that it has written down.
func TestAnyoneFinishesADeadWritersChange(t *testing.T) {
	for done := range 4 {
		c := newCatalog(t)
		next := create(t, c, "t", "a")
		next.Schema[0].Name = "b"
		dead := stagePrefix + "dead"
		check(t, os.Mkdir(filepath.Join(c.root, dead), 0o777))
		check(t, filling("b")(c.warehouse+"/"+dead+"/new"))
		put := map[string]json.RawMessage{tableFile(next.TableName): c.entry(*next)}
		check(t, c.write(pendingFile, encode(change{Move: &move{"./" + dead + "/new", "./t", "./" + dead + "/old"}, Put: put})))
		for _, step := range []func() error{
			func() error { return os.Rename(c.folder("./t"), c.folder("./"+dead+"/old")) },
			func() error { return os.Rename(c.folder("./"+dead+"/new"), c.folder("./t")) },
			func() error { return c.write(tableFile(next.TableName), c.entry(*next)) },
		}[:done] {
			check(t, step())
		}
		wantState(t, c, "t(b) "+dead+"/old/a t/b")
		create(t, c, "u", "c")
		wantState(t, c, "t(b) u(c) t/b u/c")
	}
}

func TestALiveWritersStageStays(t *testing.T) {
	c := newCatalog(t)
	check(t, c.Create(t.Context(), managed("slow", "a"), nil, func(location string) error {
		err := filling("a")(location)
		create(t, c, "quick", "b")
		return err
	}))
	wantState(t, c, "quick(b) slow(a) quick/b slow/a")
}

func TestOnlyManagedDataIsDeleted(t *testing.T) {
	c, ctx := newCatalog(t), t.Context()
	check(t, c.CreateDatabase(ctx, Database{Name: "d"}, false))
	own, outside := managed("own", "a"), managed("outside", "b")
	own.Database, outside.Database, outside.Kind, outside.Location = "d", "d", External, c.warehouse+"/d.db/theirs"
	check(t, c.Create(ctx, own, nil, filling("a")))
	check(t, c.Create(ctx, outside, nil, filling("b")))
	squatter := managed("theirs", "c")
	if squatter.Database = "d"; !sqlerr.Is(c.Create(ctx, squatter, nil, nil), errLocation) {
		t.Error("a managed table took a folder that has files")
	}
	check(t, c.DropDatabase(ctx, "d", true))
	wantState(t, c, "d.db/theirs/b")
}

func TestUnreadableFilesAreRefused(t *testing.T) {
	for _, test := range []struct {
		from, to string
		want     sqlerr.Condition
	}{
		{`"version": 1`, `"version": 99`, errVersion},
		{`"entry": {`, `"entry": `, errCorrupt},
		{`"./t"`, `"./"`, errCorrupt},
	} {
		c := newCatalog(t)
		table := create(t, c, "t", "a")
		path := c.path(tableFile(table.TableName))
		text, err := os.ReadFile(path)
		check(t, errors.Join(err, os.WriteFile(path, []byte(strings.Replace(string(text), test.from, test.to, 1)), 0o666)))
		if err := c.Drop(t.Context(), table); !sqlerr.Is(err, test.want) || !strings.Contains(err.Error(), path) {
			t.Errorf("with %s: %v", test.to, err)
		}
		if kept, _ := exists(c.folder("./t/a")); !kept {
			t.Errorf("with %s, the data is gone", test.to)
		}
	}
}

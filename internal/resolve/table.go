package resolve

import (
	"fmt"
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/source/memtable"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// fileFormats is the formats that may be queried as format.`path`.
var fileFormats = []string{"parquet", "csv", "json", "orc", "text", "avro", "xml", "binaryfile", "delta", "pinot"}

func (r *resolver) table(n *ast.Table) (*relation, error) {
	if c := r.findCTE(n.Name); c != nil {
		rel, err := c.use()
		if err != nil {
			return nil, err
		}
		return rel.qualifiedBy(c.Name), nil
	}
	r.view.noteRead()
	found, err := r.remembered(n, func() (target, error) { return r.lookUp(n) })
	if err != nil {
		return nil, err
	}
	if found.stored != nil {
		return r.storedNow(n, found)
	}
	if found.view == nil {
		return r.scanOf(found.table, origin(fileRead(n))), nil
	}
	rel, err := r.expandView(found.view)
	if err != nil {
		return nil, err
	}
	return rel.qualifiedBy(n.Name...), nil
}

// target is what a leaf of the tree reads: a temporary view, files, or
// something in the warehouse.
type target struct {
	stored *Stored
	view   *View
	table  source.Table
}

// storedNow reads what a name was found to mean, as it is now: a DataFrame's view
// may have found it long ago.
func (r *resolver) storedNow(n *ast.Table, found target) (*relation, error) {
	stored, err := r.Warehouse.Find(r.ctx, "", found.stored.Name, n.Options)
	if err != nil {
		return nil, err
	} else if stored == nil {
		return nil, errTableNotFound.New("relationName", types.QuoteName(found.stored.Name...))
	}
	return r.stored(stored, plan.Origin{Name: types.QuoteName(stored.Name...), Request: fmt.Sprintf("%q", n.Options)})
}

func (r *resolver) lookUp(n *ast.Table) (target, error) {
	name := mapped(n.Name, r.nameKey) // a view has its own setting for case
	if view, ok := r.Catalog.View(name); ok && !r.view.stored {
		if r.view.storing != "" {
			return target{}, r.view.temporaryInStored("VIEW", n.Name)
		}
		return target{view: view}, nil
	}
	if r.Warehouse != nil {
		if stored, err := r.Warehouse.Find(r.ctx, r.view.database, name, n.Options); stored != nil || err != nil {
			return target{stored: stored}, err
		}
	}
	format := strings.ToLower(n.Name[0])
	if len(n.Name) != 2 || !slices.Contains(fileFormats, format) {
		return target{}, errTableNotFound.New("relationName", types.QuoteName(n.Name...))
	}
	table, err := r.open(fileRead(n))
	return target{table: table}, err
}

// fileRead returns the read that format.`path` stands for.
func fileRead(n *ast.Table) *ast.Read {
	return &ast.Read{Format: strings.ToLower(n.Name[0]), Paths: n.Name[1:], Options: n.Options}
}

func origin(n *ast.Read) plan.Origin {
	return plan.Origin{Request: fmt.Sprintf("%q %q %q", n.Format, n.Paths, n.Options)}
}

// open lists and describes files once, however often a statement reads them.
func (r *resolver) open(n *ast.Read) (source.Table, error) {
	key := fmt.Sprintf("%s %t %s", origin(n).Request, n.Schema == nil, types.Struct(n.Schema...).JSON())
	if r.files[key] == nil {
		table, err := r.Catalog.Open(r.ctx, n.Format, n.Paths, n.Schema, n.Options)
		if err != nil {
			return nil, err
		}
		r.files[key] = table
	}
	return r.files[key], nil
}

func (r *resolver) read(n *ast.Read) (*relation, error) {
	if r.Python != nil {
		if source := r.Python.DataSource(n.Format); source != nil {
			return r.readPython(source, n)
		}
	}
	return r.scanRemembered(n, origin(n), func() (source.Table, error) { return r.open(n) })
}

func (r *resolver) local(n *ast.Local) (*relation, error) {
	if n.Table != nil {
		return r.scan(n.Table), nil
	}
	return r.scanRemembered(n, plan.Origin{Request: n.Digest}, func() (source.Table, error) { return memtable.New(n.Schema, n.Batches), nil })
}

func (r *resolver) scanRemembered(n ast.Relation, from plan.Origin, open func() (source.Table, error)) (*relation, error) {
	found, err := r.remembered(n, func() (target, error) {
		table, err := open()
		return target{table: table}, err
	})
	if err != nil {
		return nil, err
	}
	return r.scanOf(found.table, from), nil
}

func (r *resolver) scan(table source.Table) *relation { return r.scanOf(table, plan.Origin{}) }

func (r *resolver) scanOf(table source.Table, from plan.Origin) *relation {
	node := &plan.Scan{Table: table, Origin: from}
	for i, field := range table.Schema() {
		node.Output, node.Positions = append(node.Output, r.IDs.New(field)), append(node.Positions, i)
	}
	return leaf(node)
}

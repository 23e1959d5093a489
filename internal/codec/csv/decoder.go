package csv

import (
	"fmt"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/codec/record"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// parser converts all of some columns of a window, and finds its malformed records.
type parser struct {
	converter
	columns types.Schema
	fields  []int // of each column in a record; -1 for the corrupt-record column
	vectors []vector.Vector
	counts  bool // whether a record with too few or too many fields is malformed

	faults    []int32 // for each record: 0, miscounted, or 1 more than its first bad column
	malformed bool    // whether any record is
}

const miscounted = -1

func (f *Format) newParser(columns types.Schema, w *window) parser {
	p := parser{converter: converter{Format: f, window: w}, columns: columns, vectors: make([]vector.Vector, len(columns))}
	positions, wanted := make(map[string]int, len(f.data)), 0
	for j, field := range f.data {
		positions[field.Name] = j + 1
	}
	for _, column := range columns {
		p.fields = append(p.fields, positions[column.Name]-1)
		wanted += min(1, positions[column.Name])
	}
	p.counts = !f.pruning || wanted == len(f.data) || slices.ContainsFunc(f.data, types.Field.HasExistsDefault)
	p.counts = p.counts && f.policy.VariantName == ""
	return p
}

func (p *parser) parse() {
	records := p.window.records
	p.faults, p.malformed = append(p.faults[:0], make([]int32, len(records))...), false
	for row := 0; row < len(records) && p.counts; row++ {
		if r := records[row]; int(r.fields) != len(p.data) && r.fields > 0 {
			p.faults[row], p.malformed = miscounted, true
		}
	}
	rows := vector.Identity(len(records))
	for i, field := range p.fields {
		if field < 0 {
			continue
		}
		if p.policy.VariantName != "" {
			p.wholeRecords(&p.vectors[i])
		} else {
			p.gather(field, rows)
			p.convert(&p.vectors[i], p.columns[i].Type)
		}
		for _, row := range p.bad {
			if p.malformed = true; p.faults[row] == 0 {
				p.faults[row] = int32(i) + 1
			}
		}
	}
	if i := slices.Index(p.fields, -1); i >= 0 {
		corrupt := &p.vectors[i]
		corrupt.Reset(p.columns[i].Type, len(records))
		corrupt.SetAllNull()
		for row, fault := range p.faults {
			if fault != 0 {
				corrupt.SetBytes(row, p.window.raw(row))
				corrupt.Valid.Set(row)
			}
		}
	}
}

// firstMalformed returns -1 if no record is.
func (p *parser) firstMalformed() int {
	return slices.IndexFunc(p.faults, func(fault int32) bool { return fault != 0 })
}

// failure returns FAILFAST's error for a malformed record.
func (p *parser) failure(row int) error {
	err := record.Malformed(string(p.window.raw(row)))
	if fault := p.faults[row]; fault == miscounted {
		err.Message += fmt.Sprintf(" It has %d fields, and the schema %d.", p.window.records[row].fields, len(p.data))
	} else {
		column := p.columns[fault-1]
		err.Message += fmt.Sprintf(" Its column %s is no %s.", types.Quote(column.Name), column.Type.SQL())
	}
	return err
}

type decoder struct {
	parser
	records    *records
	windowRows int
	eager      bool // whether every column must be converted to know the window's rows

	kept     []uint32 // the window's rows, as positions among its records
	rows     []uint32
	gathered []vector.Vector
	deferred error // to follow the rows before it
}

// NewDecoder returns a decoder of a format that is bound.
func (f *Format) NewDecoder(columns types.Schema, windowRows int) codec.Decoder {
	d := &decoder{records: f.newRecords(), windowRows: windowRows, gathered: make([]vector.Vector, len(columns))}
	d.parser = f.newParser(columns, &d.records.window)
	d.eager = f.policy.Mode != record.Permissive || slices.Contains(d.fields, -1) || slices.ContainsFunc(columns, isVariant)
	return d
}

func (d *decoder) Open(file store.File, l codec.Layout, block int) error {
	d.deferred, d.kinds = nil, nil
	if err := d.policy.CheckColumns(d.columns); err != nil {
		return err
	}
	if d.policy.VariantName != "" && d.header {
		names, _, err := d.records.first(file)
		if d.names = names; err != nil {
			return err
		}
	}
	if err := d.records.open(file, l, block); err != nil || block > 0 || !d.header {
		return err
	}
	if err := d.records.next(1); err != nil || d.enforceSchema || d.names != nil || len(d.window.records) == 0 {
		return err
	}
	return d.checkHeader(d.window.values(0))
}

func (d *decoder) checkHeader(names []string) error {
	if d.counts && len(names) != len(d.data) {
		return d.records.fail(0, fmt.Errorf("the header has %d names, and the schema %d columns", len(names), len(d.data)))
	}
	for j, field := range d.data {
		if !d.counts && !slices.Contains(d.fields, j) {
			continue
		}
		if j >= len(names) || !d.settings.SameName(names[j], field.Name) {
			return d.records.fail(0, fmt.Errorf("CSV header does not conform to the schema: field %d of %q should be %s", j+1, names, field.Name))
		}
	}
	return nil
}

func (d *decoder) Next() (int, error) {
	for d.deferred == nil {
		if err := d.records.next(d.windowRows); err != nil || len(d.window.records) == 0 {
			return 0, err
		}
		if d.kept = vector.Identity(len(d.window.records)); d.eager {
			d.parse()
			d.applyMode()
		}
		if len(d.kept) > 0 {
			return len(d.kept), nil
		}
	}
	return 0, d.deferred
}

func (d *decoder) applyMode() {
	switch {
	case !d.malformed:
	case d.policy.Mode == record.FailFast:
		row := d.firstMalformed()
		d.kept, d.deferred = d.kept[:row], d.records.fail(row, d.failure(row))
	case d.policy.Mode == record.DropMalformed:
		d.kept = slices.DeleteFunc(slices.Clone(d.kept), func(row uint32) bool { return d.faults[row] != 0 })
	}
}

func (d *decoder) Column(i int, rows []uint32) (*vector.Vector, error) {
	v := &d.vectors[i]
	switch {
	case rows == nil:
		rows = d.kept
	case len(d.kept) < len(d.window.records):
		d.rows = d.rows[:0]
		for _, row := range rows {
			d.rows = append(d.rows, d.kept[row])
		}
		rows = d.rows
	}
	if !d.eager {
		d.gather(d.fields[i], rows)
		d.convert(v, d.columns[i].Type)
	} else if len(rows) < v.Len {
		d.gathered[i].Gather(v, rows)
		return &d.gathered[i], nil
	}
	return v, nil
}

// Lacks implements [codec.Lacker]. As in Spark, a malformed value counts too.
func (d *decoder) Lacks(i, row int) bool {
	if d.fields[i] < 0 {
		return false
	}
	d.gather(d.fields[i], d.kept[row:row+1])
	return int(d.window.records[d.kept[row]].fields) <= d.fields[i] || d.cells[0].start != missing
}

func (d *decoder) Close() { d.records.close() }

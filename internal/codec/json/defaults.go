package json

import "slices"

// nullRows is the rows, in order, in which a column's default does not stand in:
// those that spell out a null and, as in Spark, those that are malformed.
type nullRows []int

// setFrom makes the list end with the rows from first up to end.
func (n *nullRows) setFrom(first, end int) {
	kept, _ := slices.BinarySearch(*n, first)
	for *n = (*n)[:kept]; first < end; first++ {
		*n = append(*n, first)
	}
}

// notingNulls has the decoder keep nullRows for the columns that have a default.
func (d *decoder) notingNulls() *decoder {
	for i, field := range d.rows.Type.Fields {
		if key := d.root.fields.byName[field.Name]; key != nil && field.HasExistsDefault() {
			if d.nulls == nil {
				d.nulls = map[int]*nullRows{}
			}
			key.value.nulls = new(nullRows)
			d.nulls[i] = key.value.nulls
		}
	}
	return d
}

// Lacks implements [codec.Lacker].
func (f *fileDecoder) Lacks(i, row int) bool {
	nulls := f.decoder.nulls[i]
	if nulls == nil {
		return false
	}
	_, found := slices.BinarySearch(*nulls, f.First()+row)
	return !found
}

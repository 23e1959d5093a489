package file

import (
	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/sparkhash"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

const noBucket = -1

// place is where a row goes.
type place struct {
	folder string // "", or ending in a slash
	bucket int
}

// router finds the output of each row of one partition.
type router struct {
	write     *Write
	partition int
	printers  []func(dst []byte, v *vector.Vector, row int) []byte

	keys    *key.Grouper // of the partition columns, and then the bucket
	byKey   []*output
	byPlace map[place]*output // null and '' are two keys with one folder
	buckets vector.Vector
}

func (w *Write) newRouter(partition int) *router {
	r := &router{write: w, partition: partition, byPlace: map[place]*output{}}
	var keyTypes []*types.Type
	for _, column := range w.partitionColumns {
		t := w.spec.Schema[column].Type
		keyTypes, r.printers = append(keyTypes, t), append(r.printers, cast.Printer(t, cast.StyleCast, w.settings))
	}
	if w.spec.Buckets.Count > 0 {
		keyTypes = append(keyTypes, types.Int)
	}
	r.keys = key.NewGrouper(keyTypes)
	return r
}

func (r *router) size() int64 {
	const outputBytes = 320
	return r.keys.Size() + outputBytes*int64(len(r.byKey))
}

// route tells each row, numbered from first, to its output. It adds new ones to outputs.
func (r *router) route(batch *vector.Batch, first int, outputs []*output) []*output {
	keys := pick(nil, batch, r.write.partitionColumns)
	if r.write.spec.Buckets.Count > 0 {
		keys = append(keys, r.assignBuckets(batch))
	}
	ids := r.keys.Assign(keys, batch.Len)
	r.byKey = append(r.byKey, make([]*output, r.keys.Len()-len(r.byKey))...)
	for row, id := range ids {
		if r.byKey[id] == nil {
			at := r.place(keys, row)
			if r.byPlace[at] == nil {
				r.byPlace[at] = r.write.newOutput(at, r.partition)
				outputs = append(outputs, r.byPlace[at])
			}
			r.byKey[id] = r.byPlace[at]
		}
		out := r.byKey[id]
		out.held = append(out.held, uint32(first+row))
	}
	return outputs
}

func (r *router) assignBuckets(batch *vector.Batch) *vector.Vector {
	r.buckets.Reset(types.Int, batch.Len)
	sparkhash.Murmur3(pick(nil, batch, r.write.bucketColumns), vector.Values[uint32](&r.buckets), sparkhash.Compiled)
	count, buckets := int32(r.write.spec.Buckets.Count), vector.Values[int32](&r.buckets)
	for i, hash := range buckets {
		buckets[i] = (hash%count + count) % count
	}
	return &r.buckets
}

func (r *router) place(keys []*vector.Vector, row int) place {
	var folder []byte
	for i, print := range r.printers {
		var text []byte
		if !keys[i].IsNull(row) {
			text = print(nil, keys[i], row)
		}
		if len(text) == 0 {
			text = []byte(nullFolder)
		}
		folder = append(appendEscaped(folder, []byte(r.write.spec.PartitionBy[i])), '=')
		folder = append(appendEscaped(folder, text), '/')
	}
	if len(keys) == len(r.printers) {
		return place{string(folder), noBucket}
	}
	return place{string(folder), int(vector.Values[int32](&r.buckets)[row])}
}

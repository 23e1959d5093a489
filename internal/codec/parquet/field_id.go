package parquet

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go/encoding/thrift"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

const fieldIDKey = "parquet.field.id"

// fieldID is the number by which a field keeps its identity when it is renamed.
type fieldID = thrift.Null[int32]

var errAmbiguousID = sqlerr.Define("_LEGACY_ERROR_TEMP_2094", "XX000", sqlerr.Runtime,
	`Found duplicate field(s) "<requiredId>": <matchedFields> in id mapping mode.`)

// idOf returns the id in a field's metadata.
func idOf(field types.Field) fieldID {
	if !strings.Contains(field.Metadata, fieldIDKey) {
		return fieldID{}
	}
	var metadata struct {
		ID *int32 `json:"parquet.field.id"`
	}
	if err := json.Unmarshal([]byte(field.Metadata), &metadata); err != nil {
		fail("the %s of %s must be a 32-bit integer", fieldIDKey, field.Name)
	}
	if metadata.ID == nil {
		return fieldID{}
	}
	return thrift.New(*metadata.ID)
}

// find returns the child of group that holds a wanted field, or nil.
func (f *footer) find(group *node, wanted types.Field) *node {
	if !f.format.byFieldID || !idOf(wanted).Valid {
		return group.child(wanted.Name, f.format.settings.CaseSensitive)
	}
	if !f.hasIDs && !f.format.ignoreMissingIDs {
		fail("the schema has field ids, and the file has none; remove them, or set spark.sql.parquet.fieldId.read.ignoreMissing")
	}
	id := idOf(wanted)
	matches := slices.DeleteFunc(slices.Clone(group.children), func(n *node) bool { return n.id != id })
	switch len(matches) {
	case 0:
		return nil
	case 1:
		return matches[0]
	}
	stop(errAmbiguousID.New("requiredId", strconv.Itoa(int(id.V)), "matchedFields", "["+matches[0].name+", "+matches[1].name+"]"))
	return nil
}

package resolve

import (
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var (
	errRecordColumns = analysis("DATAFRAME_INPUT_NOT_SINGLE_COLUMN", "42K09", "A DataFrame to parse must have one column, and not <numColumns>.")
	errRecordType    = analysis("DATAFRAME_INPUT_NOT_STRING_TYPE", "42K09", "A DataFrame to parse must hold strings, and not <dataType>.")
)

// parseRecords runs its input, from whose text the columns may have to be inferred.
func (r *resolver) parseRecords(n *ast.ParseRecords, input *relation) (*relation, error) {
	if len(input.visible) != 1 {
		return nil, errRecordColumns.New("numColumns", strconv.Itoa(len(input.visible)))
	} else if t := input.visible[0].column.Type(); t.Kind != types.KindString {
		return nil, errRecordType.New("dataType", types.QuoteType(t))
	}
	return r.scanRemembered(n, plan.Origin{}, func() (source.Table, error) {
		return r.Parse(r.ctx, n, func(consume func(*vector.Batch) error) error { return r.Run(r.ctx, r.exact(input), consume) })
	})
}

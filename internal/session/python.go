package session

import (
	"cmp"
	"context"
	"maps"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/command"
	"github.com/firesteel-sql/firesteel/internal/pyworker"
	"github.com/firesteel-sql/firesteel/internal/resolve"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/udf"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var errPythonSaveMode = sqlerr.Define("UNSUPPORTED_DATA_SOURCE_SAVE_MODE", "0A000", sqlerr.Analysis,
	`The data source <source> takes the save mode "append" or "overwrite".`)

// python is a [resolve.Python].
type python struct {
	*pyworker.Pool
	*command.State
}

func (s *Session) prepareRegister(register *ast.RegisterUDF) *Prepared {
	return action("Register", func(context.Context) error {
		s.names.RegisterUDF(register.UDF)
		return nil
	})
}

// preparePythonWrite has a data source's writer take each partition, and then commit or abort.
func (s *Session) preparePythonWrite(source *udf.Definition, write *ast.Write) (*Prepared, error) {
	switch {
	case write.Mode != ast.Append && write.Mode != ast.Overwrite:
		return nil, errPythonSaveMode.New("source", source.Name)
	case len(write.PartitionBy) > 0:
		return nil, sqlerr.NotImplemented("partitionBy for the Python data source %s", strings.ToLower(source.Name))
	}
	d := *source
	d.Overwrite, d.Options = write.Mode == ast.Overwrite, map[string]string{}
	if maps.Copy(d.Options, write.Options); write.Path != "" {
		d.Options["path"] = write.Path
	}
	return action("Write", func(ctx context.Context) (err error) {
		q, message := s.newStages(ctx), udf.Row(types.Binary)
		q.resolved, err = resolve.MapRows(ctx, write.Input, q.env, func(row *types.Type) (*udf.Definition, error) {
			rows, err := udf.Once(ctx, s.Python, d.As(udf.PlanWrite, message), udf.Row(row).Fields)
			if err == nil {
				d.State = []byte(rows[0][0].(string))
			}
			return d.As(udf.Write, message), err
		})
		if err != nil {
			return err
		}
		var messages [][]types.Value
		err = q.run(ctx, func(b *vector.Batch) error {
			for i := range b.Len {
				messages = append(messages, []types.Value{b.Columns[0].Value(i)})
			}
			return nil
		})
		ending := udf.Commit
		if err != nil {
			ending, ctx = udf.Abort, context.WithoutCancel(ctx)
		}
		_, endErr := udf.Once(ctx, s.Python, d.As(ending, udf.Row()), message.Fields, messages...)
		return cmp.Or(err, endErr)
	}), nil
}

package firesteel

import (
	"database/sql/driver"
	"fmt"
	"reflect"
	"time"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/types"
)

func literals(args []driver.NamedValue) (named map[string]ast.Expr, positional []ast.Expr, err error) {
	named = map[string]ast.Expr{}
	for _, arg := range args {
		literal, err := constant(arg.Value)
		if err != nil {
			return nil, nil, fmt.Errorf("firesteel: argument %d: %w", arg.Ordinal, err)
		}
		if arg.Name != "" {
			named[arg.Name] = literal
		} else {
			positional = append(positional, literal)
		}
	}
	return named, positional, nil
}

// constant returns a literal, or for a slice a call of array.
func constant(arg any) (ast.Expr, error) {
	slice := reflect.ValueOf(arg)
	if _, converts := arg.(driver.Valuer); converts || slice.Kind() != reflect.Slice || slice.Type().Elem().Kind() == reflect.Uint8 {
		t, value, err := sqlValue(arg)
		return &ast.Literal{Type: t, Value: value}, err
	}
	items := make([]ast.Expr, slice.Len())
	for i := range items {
		var err error
		if items[i], err = constant(slice.Index(i).Interface()); err != nil {
			return nil, err
		}
	}
	return ast.CallTo("array", items...), nil
}

func sqlValue(arg any) (*types.Type, types.Value, error) {
	switch v := arg.(type) {
	case nil:
		return types.Null, nil, nil
	case bool:
		return types.Boolean, v, nil
	case int:
		if v == int(int32(v)) {
			return types.Int, int32(v), nil
		}
		return types.Long, int64(v), nil
	case int8:
		return types.Byte, v, nil
	case int16:
		return types.Short, v, nil
	case int32:
		return types.Int, v, nil
	case int64:
		return types.Long, v, nil
	case float32:
		return types.Float, v, nil
	case float64:
		return types.Double, v, nil
	case string:
		return types.String, v, nil
	case []byte:
		if v == nil {
			return types.Binary, nil, nil
		}
		return types.Binary, string(v), nil
	case time.Time:
		return types.Timestamp, v.UnixMicro(), nil
	case time.Duration:
		return types.DayTime, v.Microseconds(), nil
	}
	converted, err := driver.DefaultParameterConverter.ConvertValue(arg)
	if err != nil {
		return nil, nil, err
	}
	switch converted.(type) {
	case nil, bool, int64, float64, string, []byte, time.Time:
		return sqlValue(converted)
	}
	return nil, nil, fmt.Errorf("unsupported type %T", arg)
}

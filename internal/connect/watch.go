package connect

import (
	"context"
	"time"

	"github.com/firesteel-sql/firesteel/internal/activity"
	pb "github.com/firesteel-sql/firesteel/internal/connect/sparkpb"
	"github.com/firesteel-sql/firesteel/internal/decimal"
	"github.com/firesteel-sql/firesteel/internal/session"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

const progressInterval = 2 * time.Second

// watched runs a request under a recorded query, reports its progress while it lasts, and then what it observed.
func (e *execution) watched(ctx context.Context, r *pb.ExecutePlanRequest) error {
	watch, query := new(session.Watch), activity.Of(ctx)
	ctx = watch.In(ctx)
	plan, err := decompress(r.GetPlan())
	if err != nil {
		return err
	}
	request := describeRequest(plan, r.GetUserContext())
	request.Session = e.session.id
	query.Describe(request)
	// A timer, so that a short query starts no goroutine.
	defer time.AfterFunc(progressInterval, func() { e.reportProgress(ctx, query) }).Stop()
	if err := e.run(ctx, plan); err != nil {
		return err
	}
	response := e.response()
	for _, observation := range watch.Observations() {
		metrics := &pb.ExecutePlanResponse_ObservedMetrics{Name: observation.Name}
		for i, field := range observation.Schema {
			value, err := encodeLiteral(field.Type, observation.Values[i])
			if err != nil {
				return err
			}
			metrics.Keys, metrics.Values = append(metrics.Keys, validText(field.Name)), append(metrics.Values, value)
		}
		response.ObservedMetrics = append(response.ObservedMetrics, metrics)
	}
	if response.ObservedMetrics == nil {
		return nil
	}
	return e.operation.add(context.WithoutCancel(ctx), response)
}

// reportProgress shows the whole query as one stage, whose tasks are its hundredths.
func (e *execution) reportProgress(ctx context.Context, query *activity.Query) {
	const tasks = 100
	for ticker := time.Tick(progressInterval); ctx.Err() == nil; {
		stage := &pb.ExecutePlanResponse_ExecutionProgress_StageInfo{NumTasks: tasks, NumCompletedTasks: int64(query.Progress() * tasks)}
		response := e.response()
		response.ResponseType = &pb.ExecutePlanResponse_ExecutionProgress_{ExecutionProgress: &pb.ExecutePlanResponse_ExecutionProgress{
			Stages: []*pb.ExecutePlanResponse_ExecutionProgress_StageInfo{stage}, NumInflightTasks: 1,
		}}
		e.operation.offer(response)
		select {
		case <-ticker:
		case <-ctx.Done():
		}
	}
}

func encodeLiteral(t *types.Type, value types.Value) (*pb.Expression_Literal, error) {
	l := &pb.Expression_Literal{}
	switch kind := t.Kind; {
	case value == nil:
		l.LiteralType = &pb.Expression_Literal_Null{Null: encodeType(t)}
	case t.IsNested():
		return encodeNested(t, value)
	case kind == types.KindBoolean:
		l.LiteralType = &pb.Expression_Literal_Boolean{Boolean: value.(bool)}
	case kind == types.KindByte:
		l.LiteralType = &pb.Expression_Literal_Byte{Byte: int32(value.(int8))}
	case kind == types.KindShort:
		l.LiteralType = &pb.Expression_Literal_Short{Short: int32(value.(int16))}
	case kind == types.KindInt:
		l.LiteralType = &pb.Expression_Literal_Integer{Integer: value.(int32)}
	case kind == types.KindLong:
		l.LiteralType = &pb.Expression_Literal_Long{Long: value.(int64)}
	case kind == types.KindFloat:
		l.LiteralType = &pb.Expression_Literal_Float{Float: value.(float32)}
	case kind == types.KindDouble:
		l.LiteralType = &pb.Expression_Literal_Double{Double: value.(float64)}
	case kind == types.KindDecimal:
		l.LiteralType = &pb.Expression_Literal_Decimal_{Decimal: &pb.Expression_Literal_Decimal{
			Value: string(decimal.Append(nil, value.(types.Int128), t.Scale)), Precision: new(int32(t.Precision)), Scale: new(int32(t.Scale)),
		}}
	case kind == types.KindString:
		l.LiteralType = &pb.Expression_Literal_String_{String_: validText(value.(string))}
	case kind == types.KindBinary:
		l.LiteralType = &pb.Expression_Literal_Binary{Binary: []byte(value.(string))}
	case kind == types.KindDate:
		l.LiteralType = &pb.Expression_Literal_Date{Date: value.(int32)}
	case kind == types.KindTime:
		l.LiteralType = &pb.Expression_Literal_Time_{Time: &pb.Expression_Literal_Time{Nano: value.(int64), Precision: new(int32(t.Precision))}}
	case kind == types.KindTimestamp:
		l.LiteralType = &pb.Expression_Literal_Timestamp{Timestamp: value.(int64)}
	case kind == types.KindTimestampNTZ:
		l.LiteralType = &pb.Expression_Literal_TimestampNtz{TimestampNtz: value.(int64)}
	case kind == types.KindYearMonthInterval:
		l.LiteralType = &pb.Expression_Literal_YearMonthInterval{YearMonthInterval: value.(int32)}
	case kind == types.KindDayTimeInterval:
		l.LiteralType = &pb.Expression_Literal_DayTimeInterval{DayTimeInterval: value.(int64)}
	default:
		return nil, sqlerr.NotImplemented("an observed metric of the type %s", t.SQL())
	}
	return l, nil
}

//nolint:staticcheck // PySpark reads the types from the deprecated fields
func encodeNested(t *types.Type, value types.Value) (_ *pb.Expression_Literal, err error) {
	all := func(values []types.Value, typeOf func(i int) *types.Type) []*pb.Expression_Literal {
		literals := make([]*pb.Expression_Literal, len(values))
		for i := 0; i < len(values) && err == nil; i++ {
			literals[i], err = encodeLiteral(typeOf(i), values[i])
		}
		return literals
	}
	l, element := &pb.Expression_Literal{DataType: encodeType(t)}, func(int) *types.Type { return t.Elem }
	switch t.Kind {
	case types.KindArray:
		l.LiteralType = &pb.Expression_Literal_Array_{Array: &pb.Expression_Literal_Array{
			ElementType: encodeType(t.Elem), Elements: all(value.([]types.Value), element),
		}}
	case types.KindMap:
		entries := value.(types.MapValue)
		l.LiteralType = &pb.Expression_Literal_Map_{Map: &pb.Expression_Literal_Map{
			KeyType: encodeType(t.Key), ValueType: encodeType(t.Elem),
			Keys: all(entries.Keys, func(int) *types.Type { return t.Key }), Values: all(entries.Values, element),
		}}
	default:
		l.LiteralType = &pb.Expression_Literal_Struct_{Struct: &pb.Expression_Literal_Struct{
			StructType: encodeType(t), Elements: all(value.([]types.Value), func(i int) *types.Type { return t.Fields[i].Type }),
		}}
	}
	return l, err
}

package connect

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/firesteel-sql/firesteel/internal/activity"
	pb "github.com/firesteel-sql/firesteel/internal/connect/sparkpb"
)

// describeRequest says what a client asked for: its SQL, or the chain of DataFrame calls
// that leads to its first source, with the lines of the script where the client sends them.
func describeRequest(plan *pb.Plan, user *pb.UserContext) activity.Request {
	const mostCalls = 24
	var (
		calls, places []string
		source        = "…"
		next          = plan.GetRoot().ProtoReflect()
	)
	if command := plan.GetCommand(); command != nil {
		next = command.ProtoReflect()
	}
	for next != nil && len(calls) < mostCalls {
		field := next.WhichOneof(next.Descriptor().Oneofs().Get(0))
		if field == nil || field.Message() == nil {
			break
		}
		op := next.Get(field).Message()
		if sql, ok := op.Interface().(*pb.SQL); ok {
			return activity.Request{Text: sql.GetQuery() + afterSQL(calls), Places: callers(user, places)}
		}
		if next = inputOf(op); next == nil {
			source = "spark." + sourceText(field.JSONName(), op)
		} else if name := methodName(field.JSONName()); name != "" {
			call := "\n  ." + name + "(…)"
			if place := originIn(op, new(int)); place != "" {
				call, places = call+"  # "+path.Base(place), append(places, place)
			}
			calls = slices.Insert(calls, 0, call)
		}
	}
	return activity.Request{Text: source + strings.Join(calls, ""), Places: callers(user, places)}
}

func afterSQL(calls []string) string {
	return strings.ReplaceAll(strings.Join(calls, ""), "\n  .", "\n-- then .")
}

// inputOf returns the first relation that op reads, or nil.
func inputOf(op protoreflect.Message) protoreflect.Message {
	for _, name := range []protoreflect.Name{"input", "left", "left_input", "root", "relation"} {
		if field := op.Descriptor().Fields().ByName(name); field != nil && field.Message() != nil && op.Has(field) {
			if input, ok := op.Get(field).Message().Interface().(*pb.Relation); ok {
				return input.ProtoReflect()
			}
		}
	}
	return nil
}

// methodName returns PySpark's name for an operation, or "" if users do not call it.
func methodName(operation string) string {
	switch operation {
	case "sqlCommand", "withRelations":
		return ""
	case "project":
		return "select"
	case "aggregate":
		return "agg"
	case "showString", "htmlString":
		return "show"
	case "subqueryAlias":
		return "alias"
	case "deduplicate":
		return "dropDuplicates"
	case "writeOperation":
		return "write"
	case "writeOperationV2":
		return "writeTo"
	case "createDataframeView":
		return "createTempView"
	}
	return strings.TrimSuffix(operation, "Command")
}

func sourceText(operation string, op protoreflect.Message) string {
	switch op := op.Interface().(type) {
	case *pb.Read:
		if table := op.GetNamedTable(); table != nil {
			return "table(" + strconv.Quote(table.GetUnparsedIdentifier()) + ")"
		}
		argument := "…"
		if paths := op.GetDataSource().GetPaths(); len(paths) == 1 {
			argument = strconv.Quote(paths[0])
		}
		return "read." + cmp.Or(op.GetDataSource().GetFormat(), "load") + "(" + argument + ")"
	case *pb.Range:
		return fmt.Sprintf("range(%d, %d)", op.GetStart(), op.GetEnd())
	case *pb.Catalog:
		if call := op.ProtoReflect().WhichOneof(op.ProtoReflect().Descriptor().Oneofs().Get(0)); call != nil {
			return "catalog." + call.JSONName() + "(…)"
		}
	}
	if strings.HasSuffix(strings.ToLower(operation), "localrelation") {
		return "createDataFrame(…)"
	}
	return strings.TrimSuffix(operation, "Command") + "(…)"
}

// originIn returns the first place of the script among the first expressions of an operation.
func originIn(m protoreflect.Message, visited *int) (place string) {
	const mostVisited = 24
	switch m := m.Interface().(type) {
	case *pb.Relation:
		return ""
	case *pb.Expression:
		place, _, _ = strings.Cut(m.GetCommon().GetOrigin().GetPythonOrigin().GetCallSite(), "\n")
	}
	*visited++
	searching := func() bool { return place == "" && *visited < mostVisited }
	if !searching() {
		return place
	}
	m.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case field.Message() == nil || field.IsMap():
		case field.IsList():
			for i := 0; i < value.List().Len() && searching(); i++ {
				place = originIn(value.List().Get(i).Message(), visited)
			}
		default:
			place = originIn(value.Message(), visited)
		}
		return searching()
	})
	return place
}

// callers returns the innermost lines of the script that asked for the query. PySpark 4.3
// sends its stack if SPARK_CONNECT_DEBUG_CLIENT_CALL_STACK is set; otherwise the origins must do.
func callers(user *pb.UserContext, origins []string) (places []string) {
	const most = 3
	for _, extension := range user.GetExtensions() {
		var stack pb.FetchErrorDetailsResponse_Error
		if extension.UnmarshalTo(&stack) != nil {
			continue
		}
		for _, frame := range slices.Backward(stack.GetStackTrace()) {
			// Those of `firesteel submit` itself are in no file of the user's.
			if file := frame.GetFileName(); file != "<string>" && !strings.HasPrefix(file, "/dev/fd/") {
				places = append(places, fmt.Sprintf("%s:%d", file, frame.GetLineNumber()))
			}
		}
	}
	if places == nil {
		places = slices.Compact(origins)
	}
	return slices.Clone(places[:min(len(places), most)])
}

package connect

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"unicode/utf16"

	"github.com/google/uuid"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/firesteel-sql/firesteel/internal/connect/sparkpb"
	"github.com/firesteel-sql/firesteel/internal/redact"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

// Clients refuse trailers over 8 KiB, in which a message stands twice, once
// percent-encoded. The rest comes from FetchErrorDetails.
const (
	maxStatusMessage    = 1024
	maxStatusParameters = 1024
)

// javaClasses lists, most specific first, the exceptions by which clients choose their own.
var javaClasses = map[sqlerr.Class][]string{
	sqlerr.General:               {"org.apache.spark.SparkException"},
	sqlerr.Analysis:              {"org.apache.spark.sql.AnalysisException"},
	sqlerr.Parse:                 {"org.apache.spark.sql.catalyst.parser.ParseException", "org.apache.spark.sql.AnalysisException"},
	sqlerr.Arithmetic:            {"org.apache.spark.SparkArithmeticException", "java.lang.ArithmeticException"},
	sqlerr.NumberFormat:          {"org.apache.spark.SparkNumberFormatException", "java.lang.NumberFormatException"},
	sqlerr.DateTime:              {"org.apache.spark.SparkDateTimeException", "java.time.DateTimeException"},
	sqlerr.IllegalArgument:       {"org.apache.spark.SparkIllegalArgumentException", "java.lang.IllegalArgumentException"},
	sqlerr.ArrayIndexOutOfBounds: {"org.apache.spark.SparkArrayIndexOutOfBoundsException", "java.lang.ArrayIndexOutOfBoundsException"},
	sqlerr.NoSuchElement:         {"org.apache.spark.SparkNoSuchElementException", "java.util.NoSuchElementException"},
	sqlerr.Unsupported:           {"org.apache.spark.SparkUnsupportedOperationException", "java.lang.UnsupportedOperationException"},
	sqlerr.Runtime:               {"org.apache.spark.SparkRuntimeException"},
	sqlerr.Python:                {"org.apache.spark.api.python.PythonException"},
	sqlerr.Upgrade:               {"org.apache.spark.SparkUpgradeException"},
}

// grpcError returns err as Spark reports it, and keeps its details in the request's session.
func (s *service) grpcError(message any, err error) error {
	if err == nil {
		return nil
	}
	if _, labelled := errors.AsType[*sqlerr.Error](err); !labelled && status.Code(err) != codes.Unknown {
		return err // the transport's own
	}
	rules := redact.By(nil) // the session's own have been applied to its statements' errors
	e := sqlerr.Of(rules.Error(err))
	if e.Name == "INTERNAL_ERROR" {
		s.log.Error("a call failed", "error", e, "cause", rules.Text(fmt.Sprint(e.Cause)))
	}
	details := describe(e)
	// Strings always encode.
	classes, _ := json.Marshal(details.GetErrorTypeHierarchy())
	parameters, _ := json.Marshal(details.GetSparkThrowable().GetMessageParameters())
	info := &errdetails.ErrorInfo{
		Reason: details.GetErrorTypeHierarchy()[0], Domain: "org.apache.spark",
		Metadata: map[string]string{"classes": string(classes), "errorClass": e.Name, "sqlState": e.State},
	}
	if len(parameters) <= maxStatusParameters {
		info.Metadata["messageParameters"] = string(parameters)
	}
	if r, ok := message.(request); ok {
		if c, err := s.sessions.enter(r, false); err == nil {
			info.Metadata["errorId"] = c.errors.add(details)
			s.sessions.leave(c)
		}
	}
	text := details.GetMessage()
	if len(text) > maxStatusMessage {
		text = strings.ToValidUTF8(text[:maxStatusMessage], "") + "..."
	}
	withInfo, err := status.New(codes.Internal, text).WithDetails(info)
	if err != nil {
		return status.Error(codes.Internal, text)
	}
	return withInfo.Err()
}

// validText makes text fit for a protobuf string. Spark's strings may be any bytes.
func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// javaLength counts UTF-16 units, as Spark's offsets and widths do.
func javaLength(text string) int {
	n := 0
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}

func describe(e *sqlerr.Error) *pb.FetchErrorDetailsResponse_Error {
	throwable := &pb.FetchErrorDetailsResponse_SparkThrowable{
		ErrorClass: &e.Name, SqlState: &e.State, MessageParameters: map[string]string{},
	}
	for name, value := range e.Params {
		throwable.MessageParameters[name] = validText(value)
	}
	if span := e.Span; span.Text != nil {
		fragment := (*span.Text)[span.Start:max(span.Start, min(span.End, len(*span.Text)))]
		start := javaLength((*span.Text)[:span.Start])
		throwable.QueryContexts = []*pb.FetchErrorDetailsResponse_QueryContext{{
			StartIndex: int32(start), StopIndex: int32(start + javaLength(fragment) - 1),
			Fragment: validText(fragment), Summary: validText(span.Excerpt()),
		}}
	} else if span.Call != nil {
		throwable.QueryContexts = []*pb.FetchErrorDetailsResponse_QueryContext{{
			ContextType: pb.FetchErrorDetailsResponse_QueryContext_DATAFRAME,
			Fragment:    span.Call.Function, CallSite: span.Call.Place, Summary: span.Excerpt(),
		}}
	}
	return &pb.FetchErrorDetailsResponse_Error{
		ErrorTypeHierarchy: javaClasses[e.Class], Message: validText(e.Error()), SparkThrowable: throwable,
	}
}

// errorLog keeps a session's latest errors for FetchErrorDetails.
type errorLog struct {
	mu      sync.Mutex
	next    int
	ids     [32]string
	details [32]*pb.FetchErrorDetailsResponse_Error
}

func (l *errorLog) add(details *pb.FetchErrorDetailsResponse_Error) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.next = (l.next + 1) % len(l.ids)
	l.ids[l.next], l.details[l.next] = uuid.NewString(), details
	return l.ids[l.next]
}

func (l *errorLog) find(id string) *pb.FetchErrorDetailsResponse_Error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for i := range l.ids {
		if l.ids[i] == id {
			return l.details[i]
		}
	}
	return nil
}

func (s *service) FetchErrorDetails(_ context.Context, r *pb.FetchErrorDetailsRequest) (*pb.FetchErrorDetailsResponse, error) {
	c, err := s.sessions.enter(r, false)
	if err != nil {
		return nil, err
	}
	defer s.sessions.leave(c)
	response := &pb.FetchErrorDetailsResponse{SessionId: c.id, ServerSideSessionId: c.serverID}
	if details := c.errors.find(r.GetErrorId()); details != nil {
		response.RootErrorIdx, response.Errors = new(int32), []*pb.FetchErrorDetailsResponse_Error{details}
	}
	return response, nil
}

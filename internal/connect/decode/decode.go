// Package decode turns Spark Connect's messages into the tree that the SQL
// parser also produces. It knows the protocol, and no semantics.
package decode

import (
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/conf"
	pb "github.com/firesteel-sql/firesteel/internal/connect/sparkpb"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// Decoder decodes the messages of one request.
//
// Inside, the first error sticks: a method that fails records it and returns a
// placeholder, and the exported methods then return only the error.
type Decoder struct {
	Settings *conf.Settings
	Cache    *Cache // the data that the session has uploaded
	// Parse reads SQL text as the session does, with values for its parameters.
	Parse func(sql string, named map[string]ast.Expr, positional []ast.Expr) (ast.Statement, error)

	references      map[int64]*pb.Relation // the plans that subqueries may name
	depth, referred int                    // the calls of relation and expr under way; the plans that subqueries have named
	err             error
}

// A message's own nesting is bounded as it is read. Subqueries name plans that lie
// beside them, which may chain to any depth, and be named any number of times.
const (
	maxDepth    = 20_000
	maxReferred = 100_000
)

// enter counts a level of recursion, until the matching leave, and reports whether to go on.
func (d *Decoder) enter() bool {
	if d.depth++; d.depth > maxDepth && d.err == nil {
		d.invalid("with its subqueries in place, it is nested more than %d deep", maxDepth)
	}
	return d.err == nil
}

func (d *Decoder) leave() { d.depth-- }

// Relation decodes a query.
func (d *Decoder) Relation(r *pb.Relation) (ast.Relation, error) { return checked(d, d.relation(r)) }

// Root decodes the relation at the top of a plan, which may turn out to be a command.
func (d *Decoder) Root(r *pb.Relation) (ast.Statement, error) { return checked(d, d.statement(r)) }

// Command decodes a command. SQL text may turn out to be an [ast.Query].
func (d *Decoder) Command(c *pb.Command) (ast.Statement, error) { return checked(d, d.command(c)) }

func checked[T any](d *Decoder, value T) (T, error) {
	if d.err != nil {
		var zero T
		return zero, d.err
	}
	return value, nil
}

// check records err, and reports whether it is nil.
func (d *Decoder) check(err error) bool {
	if d.err == nil {
		d.err = err
	}
	return err == nil
}

var errInvalidPlan = sqlerr.Define("CONNECT_INVALID_PLAN", "56K00", sqlerr.IllegalArgument,
	"The Spark Connect plan is not valid: <reason>.")

// Invalid reports a request that breaks the protocol.
func Invalid(format string, args ...any) error {
	return errInvalidPlan.New("reason", fmt.Sprintf(format, args...))
}

// Unsupported names the choice that a message makes in one of its oneofs.
func Unsupported(what string, message proto.Message, oneof protoreflect.Name) error {
	m := message.ProtoReflect()
	field := m.WhichOneof(m.Descriptor().Oneofs().ByName(oneof))
	if field == nil {
		return Invalid("a %s is missing, or of an unknown kind", what)
	}
	return sqlerr.NotImplemented("the %s %s", what, field.Name())
}

func (d *Decoder) invalid(format string, args ...any) { d.check(Invalid(format, args...)) }

func (d *Decoder) notImplemented(feature string) { d.check(sqlerr.NotImplemented("%s", feature)) }

func each[From, To any](from []From, convert func(From) To) []To {
	if len(from) == 0 {
		return nil
	}
	to := make([]To, len(from))
	for i, item := range from {
		to[i] = convert(item)
	}
	return to
}

func literal(t *types.Type, value types.Value) *ast.Literal {
	return &ast.Literal{Type: t, Value: value}
}

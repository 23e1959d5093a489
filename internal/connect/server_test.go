package connect_test

import (
	"errors"
	"io"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/firesteel-sql/firesteel/internal/codec/arrowconv"
	"github.com/firesteel-sql/firesteel/internal/connect"
	pb "github.com/firesteel-sql/firesteel/internal/connect/sparkpb"
	"github.com/firesteel-sql/firesteel/internal/session"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// client is one session on a server of its own.
type client struct {
	pb.SparkConnectServiceClient
	tb testing.TB
	id string

	engine *session.Engine
	server *connect.Server
}

func newClient(tb testing.TB, options connect.Options) *client {
	return newClientOf(tb, session.Options{}, options)
}

func newClientOf(tb testing.TB, engineOptions session.Options, options connect.Options) *client {
	tb.Helper()
	engine, err := session.NewEngine(engineOptions)
	if err != nil {
		tb.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	server := connect.NewServer(engine, options)
	go func() { _ = server.Serve(listener) }()
	tb.Cleanup(server.Stop)
	connection, err := grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = connection.Close() })
	return &client{pb.NewSparkConnectServiceClient(connection), tb, uuid.NewString(), engine, server}
}

func (c *client) request(r *pb.Relation) *pb.ExecutePlanRequest {
	return &pb.ExecutePlanRequest{SessionId: c.id, Plan: &pb.Plan{OpType: &pb.Plan_Root{Root: r}}}
}

// lastValue returns the first value of a stream's last batch.
func lastValue(stream pb.SparkConnectService_ExecutePlanClient, err error) (value types.Value, _ error) {
	for err == nil {
		var response *pb.ExecutePlanResponse
		if response, err = stream.Recv(); response.GetArrowBatch().GetRowCount() > 0 {
			_, batches, err := arrowconv.ReadStream(response.GetArrowBatch().GetData(), nil)
			if err != nil {
				return nil, err
			}
			value = batches[0].Columns[0].Value(0)
		}
	}
	if errors.Is(err, io.EOF) {
		return value, nil
	}
	return nil, err
}

func (c *client) run(r *pb.Relation) (types.Value, error) {
	return lastValue(c.ExecutePlan(c.tb.Context(), c.request(r)))
}

func sql(text string) *pb.Relation {
	return &pb.Relation{RelType: &pb.Relation_Sql{Sql: &pb.SQL{Query: text}}}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want %s", err, text)
	}
}

func chain(calls int) *pb.Relation {
	r := sql("select id from range(1)")
	next := &pb.Expression{ExprType: &pb.Expression_ExpressionString_{ExpressionString: &pb.Expression_ExpressionString{Expression: "id + 1"}}}
	for i := range calls {
		with := &pb.WithColumns{Input: r, Aliases: []*pb.Expression_Alias{{Expr: next, Name: []string{"id"}}}}
		r = &pb.Relation{Common: &pb.RelationCommon{PlanId: new(int64(i))}, RelType: &pb.Relation_WithColumns{WithColumns: with}}
	}
	return r
}

func TestLongChains(t *testing.T) {
	c := newClient(t, connect.Options{})
	_, err := c.run(chain(20_000))
	wantError(t, err, "20000 deep")
	if got, err := c.run(chain(2000)); got != int64(2000) {
		t.Errorf("got %v, %v", got, err)
	}
}

// naming returns a query of n plans, each of which has the one before as so many subqueries.
func naming(n, uses int) *pb.Relation {
	plans := []*pb.Relation{sql("select 1")}
	for id := range int64(n) {
		plans[id].Common = &pb.RelationCommon{PlanId: &id}
		subquery := &pb.SubqueryExpression{PlanId: id, SubqueryType: pb.SubqueryExpression_SUBQUERY_TYPE_SCALAR}
		items := slices.Repeat([]*pb.Expression{{ExprType: &pb.Expression_SubqueryExpression{SubqueryExpression: subquery}}}, uses)
		plans = append(plans, &pb.Relation{RelType: &pb.Relation_Project{Project: &pb.Project{Expressions: items}}})
	}
	return &pb.Relation{RelType: &pb.Relation_WithRelations{WithRelations: &pb.WithRelations{Root: plans[n], References: plans[:n]}}}
}

func TestSubqueriesThatNameOthers(t *testing.T) {
	c := newClient(t, connect.Options{})
	_, err := c.run(naming(11_000, 1))
	wantError(t, err, "20000 deep")
	_, err = c.run(naming(60, 2))
	wantError(t, err, "100000 subqueries")
	if got, err := c.run(naming(50, 1)); got != int32(1) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestMalformedPlans(t *testing.T) {
	c := newClient(t, connect.Options{})
	for _, r := range []*pb.Relation{
		{},
		{RelType: &pb.Relation_Filter{Filter: &pb.Filter{Input: sql("select 1")}}},
		{RelType: &pb.Relation_Join{Join: &pb.Join{}}},
		{RelType: &pb.Relation_CachedLocalRelation{CachedLocalRelation: &pb.CachedLocalRelation{Hash: "none"}}},
	} {
		_, err := c.run(r)
		wantError(t, err, "CONNECT_INVALID_PLAN")
	}
}

func TestAnIdleSessionExpires(t *testing.T) {
	c := newClient(t, connect.Options{SessionTimeout: 10 * time.Millisecond})
	var err error
	for pause := time.Millisecond; err == nil && pause < time.Minute; pause *= 2 {
		time.Sleep(pause)
		_, err = c.run(sql("select 1"))
	}
	wantError(t, err, "SESSION_CLOSED")
}

func TestAnUnreadOperationIsAbandoned(t *testing.T) {
	c := newClient(t, connect.Options{OperationTimeout: 10 * time.Millisecond})
	request := c.request(sql("select 1"))
	request.OperationId = new(uuid.NewString())
	request.RequestOptions = []*pb.ExecutePlanRequest_RequestOption{{
		RequestOption: &pb.ExecutePlanRequest_RequestOption_ReattachOptions{ReattachOptions: &pb.ReattachOptions{Reattachable: true}},
	}}
	_, err := lastValue(c.ExecutePlan(t.Context(), request))
	for pause := time.Millisecond; err == nil && pause < time.Minute; pause *= 2 {
		time.Sleep(pause)
		_, err = lastValue(c.ReattachExecute(t.Context(), &pb.ReattachExecuteRequest{SessionId: c.id, OperationId: request.GetOperationId()}))
	}
	wantError(t, err, "OPERATION_ABANDONED")
}

// BenchmarkExecute includes a Go client's share of the time.
func BenchmarkExecute(b *testing.B) {
	for name, r := range map[string]*pb.Relation{"select 1": sql("select 1"), "1000 calls": chain(1000)} {
		b.Run(name, func(b *testing.B) {
			c := newClient(b, connect.Options{})
			for b.Loop() {
				if _, err := c.run(r); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

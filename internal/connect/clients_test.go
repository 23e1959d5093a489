package connect_test

import (
	"context"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/firesteel-sql/firesteel/internal/connect"
	pb "github.com/firesteel-sql/firesteel/internal/connect/sparkpb"
	"github.com/firesteel-sql/firesteel/internal/session"
)

// flood starts a query with endless rows, of which it reads one response.
func (c *client) flood(ctx context.Context) {
	c.begin(ctx, "select a.id from range(1000000000000) a left join range(100000) b on a.id = xxhash64(b.id) where b.id is null")
}

// begin starts a reattachable query, and returns its id once it has read one response.
func (c *client) begin(ctx context.Context, query string) string {
	request := c.request(sql(query))
	request.OperationId = new(uuid.NewString())
	request.RequestOptions = []*pb.ExecutePlanRequest_RequestOption{{
		RequestOption: &pb.ExecutePlanRequest_RequestOption_ReattachOptions{ReattachOptions: &pb.ReattachOptions{Reattachable: true}},
	}}
	stream, err := c.ExecutePlan(ctx, request)
	if err == nil {
		_, err = stream.Recv()
	}
	if err != nil {
		c.tb.Fatal(err)
	}
	return request.GetOperationId()
}

func TestUnreadResultsAreReserved(t *testing.T) {
	c := newClient(t, connect.Options{})
	id := c.begin(t.Context(), "select id from range(1000000)")
	const resultBytes = 8_000_000
	for deadline := time.Now().Add(time.Minute); c.engine.Memory.Used() < resultBytes; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("only %d bytes are reserved", c.engine.Memory.Used())
		}
	}
	if _, err := c.ReleaseExecute(t.Context(), &pb.ReleaseExecuteRequest{SessionId: c.id, OperationId: id}); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); c.engine.Memory.Used() > 0; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d bytes remain", c.engine.Memory.Used())
		}
	}
}

func TestAVanishedClientIsCollected(t *testing.T) {
	c := newClient(t, connect.Options{SessionTimeout: 50 * time.Millisecond, OperationTimeout: 20 * time.Millisecond})
	ctx, vanish := context.WithCancel(t.Context())
	c.flood(ctx)
	if c.engine.Memory.Used() == 0 {
		t.Error("the query holds nothing to collect")
	}
	vanish()
	for deadline := time.Now().Add(time.Minute); len(c.server.Clients()) > 0 || c.engine.Memory.Used() > 0; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d sessions and %d bytes remain", len(c.server.Clients()), c.engine.Memory.Used())
		}
	}
}

func TestASlowClientHoldsBackOnlyItself(t *testing.T) {
	slow := newClientOf(t, session.Options{Threads: 1}, connect.Options{})
	slow.flood(t.Context())
	other := *slow
	other.id = uuid.NewString()
	for range 20 {
		if got, err := other.run(sql("select count(distinct id) from range(200000)")); got != int64(200000) {
			t.Fatal(got, err)
		}
	}
}

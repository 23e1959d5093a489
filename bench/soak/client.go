package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"

	"github.com/google/uuid"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/firesteel-sql/firesteel/internal/codec/arrowconv"
	pb "github.com/firesteel-sql/firesteel/internal/connect/sparkpb"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// client is one session at a time, on a connection of its own. It calls as PySpark does.
type client struct {
	pb.SparkConnectServiceClient
	connection *grpc.ClientConn
	address    string
	number     int
	session    string
	random     *rand.Rand
}

func newClient(address string, number int) *client {
	c := &client{address: address, number: number, session: uuid.NewString(), random: rand.New(rand.NewPCG(1, uint64(number)))}
	c.reconnect()
	return c
}

// reconnect drops the connection, with any stream on it.
func (c *client) reconnect() {
	if c.connection != nil {
		_ = c.connection.Close()
	}
	// It fails only for a malformed address.
	c.connection, _ = grpc.NewClient(c.address, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	c.SparkConnectServiceClient = pb.NewSparkConnectServiceClient(c.connection)
}

func (c *client) leave() {
	_, _ = c.ReleaseSession(context.Background(), &pb.ReleaseSessionRequest{SessionId: c.session}) // or else it expires
	_ = c.connection.Close()
}

// query is a statement whose responses are being read.
type query struct {
	*client
	id, last string
	stream   pb.SparkConnectService_ExecutePlanClient
}

func (c *client) start(sql string) (_ *query, err error) {
	q := &query{client: c, id: uuid.NewString()}
	q.stream, err = c.ExecutePlan(context.Background(), &pb.ExecutePlanRequest{
		SessionId: c.session, OperationId: &q.id,
		Plan: &pb.Plan{OpType: &pb.Plan_Root{Root: &pb.Relation{RelType: &pb.Relation_Sql{Sql: &pb.SQL{Query: sql}}}}},
		RequestOptions: []*pb.ExecutePlanRequest_RequestOption{{
			RequestOption: &pb.ExecutePlanRequest_RequestOption_ReattachOptions{ReattachOptions: &pb.ReattachOptions{Reattachable: true}},
		}},
	})
	return q, err
}

func (q *query) reattach() (err error) {
	q.stream, err = q.ReattachExecute(context.Background(), &pb.ReattachExecuteRequest{SessionId: q.session, OperationId: q.id, LastResponseId: &q.last})
	return err
}

// read passes on each response's rows, and releases the query at its end.
func (q *query) read(consume func([]*vector.Batch) error) (err error) {
	for err == nil {
		var response *pb.ExecutePlanResponse
		if response, err = q.stream.Recv(); errors.Is(err, io.EOF) {
			err = q.reattach()
		} else if err != nil || response.GetResultComplete() != nil {
			break
		} else if q.last = response.GetResponseId(); response.GetArrowBatch().GetRowCount() > 0 {
			var batches []*vector.Batch
			if _, batches, err = arrowconv.ReadStream(response.GetArrowBatch().GetData(), nil); err == nil {
				err = consume(batches)
			}
		}
	}
	if err == nil {
		_, _ = q.stream.Recv() // its end, which frees the stream
	}
	_, releaseErr := q.ReleaseExecute(context.Background(), &pb.ReleaseExecuteRequest{
		SessionId: q.session, OperationId: q.id, Release: &pb.ReleaseExecuteRequest_ReleaseAll_{},
	})
	return errors.Join(err, releaseErr)
}

// expect runs statements, of which the last must give the one row of values.
func (c *client) expect(want []any, statements ...string) error {
	var got []any
	for _, sql := range statements {
		q, err := c.start(sql)
		if got = nil; err == nil {
			err = q.read(func(batches []*vector.Batch) error {
				for _, b := range batches {
					for i := range b.Len * len(b.Columns) {
						got = append(got, b.Columns[i%len(b.Columns)].Value(i/len(b.Columns)))
					}
				}
				return nil
			})
		}
		if err != nil {
			return err
		}
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		return fmt.Errorf("WRONG ANSWER: got %v, want %v, for %q", got, want, statements)
	}
	return nil
}

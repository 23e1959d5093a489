package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/google/uuid"

	pb "github.com/firesteel-sql/firesteel/internal/connect/sparkpb"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// action is something that a client does. Its answer follows from arithmetic on a random size.
type action struct {
	name   string
	weight int
	run    func(*client) error
}

var actions = []action{
	{"short query", 70, func(c *client) error {
		n := c.size(1000)
		return c.expect([]any{sumBelow(n)}, fmt.Sprintf("SELECT sum(id) FROM range(%d)", n))
	}},
	{"join and group", 30, func(c *client) error {
		n := c.size(20_000)
		return c.expect([]any{100, sumBelow(n)}, fmt.Sprintf(`SELECT count(*), sum(s) FROM (SELECT sum(b.id) s
			FROM range(%[1]d) a JOIN range(%[1]d) b ON string(a.id) = string(b.id) GROUP BY a.id %% 100)`, n))
	}},
	{"view, setting and cache", 20, func(c *client) error {
		n := c.size(20_000)
		return c.expect([]any{sumBelow(n), n}, fmt.Sprint("SET my.size=", n), "CREATE OR REPLACE TEMP VIEW v AS SELECT id FROM range(${my.size})",
			"CACHE TABLE v", "SELECT sum(id), ${my.size} FROM v")
	}},
	{"write and read a table", 15, func(c *client) error {
		n, table := c.size(10_000), fmt.Sprint("t", c.number)
		return c.expect([]any{sumBelow(n)}, "CREATE TABLE IF NOT EXISTS "+table+" (id BIGINT, p BIGINT) USING parquet PARTITIONED BY (p)",
			fmt.Sprintf("INSERT OVERWRITE %s SELECT id, id %% 3 FROM range(%d)", table, n), "SELECT sum(id) FROM "+table)
	}},
	{"spilling sort", 2, func(c *client) error {
		n := c.size(2_500_000)
		return c.expect([]any{n, sumBelow(n - 1)}, fmt.Sprintf(`SELECT count_if(id = %[1]d - place), sum(next) FROM (SELECT id,
			row_number() OVER w place, lead(id) OVER w next FROM range(%[1]d) WINDOW w AS (ORDER BY id DESC))`, n))
	}},
	{"spilling aggregate", 2, func(c *client) error {
		n := c.size(2_000_000)
		return c.expect([]any{n, sumBelow(n)}, fmt.Sprintf("SELECT count(*), sum(m) FROM (SELECT max(id) m FROM range(%d) GROUP BY concat('the key ', id))", n))
	}},
	{"failing query", 8, func(c *client) error {
		return wantError(c.expect(nil, "SELECT sum(1 / (id - 50000)) FROM range(100000)"), "DIVIDE_BY_ZERO")
	}},
	{"cancel", 12, (*client).cancel},
	{"drop and reattach", 12, func(c *client) error {
		return c.count(func(q *query) error {
			c.reconnect()
			return q.reattach()
		})
	}},
	{"read slowly", 6, func(c *client) error {
		return c.count(func(*query) error {
			time.Sleep(time.Second)
			return nil
		})
	}},
	{"vanish", 4, func(c *client) error {
		q, err := c.start("SELECT id FROM range(1000000000000)")
		if err == nil {
			_, err = q.stream.Recv()
		}
		c.reconnect()
		c.session = uuid.NewString()
		return err
	}},
}

func choose(random *rand.Rand) action {
	total := 0
	for _, a := range actions {
		total += a.weight
	}
	left, i := random.IntN(total), 0
	for ; left >= actions[i].weight; i++ {
		left -= actions[i].weight
	}
	return actions[i]
}

func (c *client) size(least int64) int64 { return least + c.random.Int64N(least) }

func sumBelow(n int64) int64 { return n * (n - 1) / 2 }

func wantError(err error, condition string) error {
	if err == nil || !strings.Contains(err.Error(), condition) {
		return fmt.Errorf("got %v, want %s", err, condition)
	}
	return nil
}

var endless = []string{
	"SELECT count(DISTINCT xxhash64(id)) FROM range(1000000000000)",
	"SELECT count(*) FROM range(100000000) a, range(100000) b WHERE a.id * b.id = -1",
	"SELECT count(*) FROM range(100000) WHERE concat(repeat('a', 60), id) RLIKE '^(a|aa)+$'",
	"BEGIN WHILE true DO SELECT 1; END WHILE; END",
}

func (c *client) cancel() error {
	q, err := c.start(endless[c.random.IntN(len(endless))])
	for interrupted := new(pb.InterruptResponse); err == nil && len(interrupted.GetInterruptedIds()) == 0; {
		time.Sleep(time.Duration(c.random.IntN(40)) * time.Millisecond)
		interrupted, err = c.Interrupt(context.Background(), &pb.InterruptRequest{SessionId: c.session, InterruptType: pb.InterruptRequest_INTERRUPT_TYPE_ALL})
		if state, _ := c.GetStatus(context.Background(), &pb.GetStatusRequest{
			SessionId: c.session, OperationStatus: &pb.GetStatusRequest_OperationStatusRequest{OperationIds: []string{q.id}},
		}); err == nil && state.GetOperationStatuses()[0].GetState() == pb.GetStatusResponse_OperationStatus_OPERATION_STATE_FAILED {
			break
		}
	}
	if err != nil {
		return err
	}
	return wantError(q.read(func([]*vector.Batch) error { return nil }), "OPERATION_CANCELED")
}

// count reads a range, each of whose numbers must come once, and does something after each response.
func (c *client) count(between func(*query) error) error {
	n, next := c.size(400_000), int64(0)
	q, err := c.start(fmt.Sprintf("SELECT id FROM range(%d)", n))
	if err != nil {
		return err
	}
	err = q.read(func(batches []*vector.Batch) error {
		for _, b := range batches {
			for _, id := range vector.Values[int64](b.Columns[0])[:b.Len] {
				if next++; id != next-1 {
					return fmt.Errorf("WRONG ANSWER: row %d is %d", next-1, id)
				}
			}
		}
		return between(q)
	})
	if err == nil && next != n {
		return fmt.Errorf("WRONG ANSWER: %d rows, not %d", next, n)
	}
	return err
}

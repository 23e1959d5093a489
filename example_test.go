package firesteel_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/firesteel-sql/firesteel"
)

func Example() {
	session, err := firesteel.Open(firesteel.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()

	reader, err := session.Query(context.Background(), "select id * id as square from range(?)", 4)
	if err != nil {
		log.Fatal(err)
	}
	defer reader.Release()
	for reader.Next() {
		batch := reader.RecordBatch()
		fmt.Println(batch.ColumnName(0), batch.Column(0))
	}
	if err := reader.Err(); err != nil {
		log.Fatal(err)
	}
	// Output: square [0 1 4 9]
}

func Example_databaseSQL() {
	db, err := sql.Open("firesteel", "")
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()

	var total int
	if err := db.QueryRow("select sum(id) from range(100) where id < ?", 5).Scan(&total); err != nil {
		log.Fatal(err)
	}
	fmt.Println(total)
	// Output: 10
}

func ExampleSession_Connector() {
	session, err := firesteel.Open(firesteel.Options{Threads: 2, Conf: map[string]string{"spark.sql.session.timeZone": "UTC"}})
	if err != nil {
		log.Fatal(err)
	}
	db := sql.OpenDB(session.Connector())
	defer db.Close()

	rows, err := db.Query(`
		select day, note from values (1, date '2025-01-31', 'paid'), (2, date '2025-02-28', null) t(id, day, note)
		where array_contains(:ids, id) order by day`, sql.Named("ids", []int{1, 2}))
	if err != nil {
		log.Fatal(err)
	}
	defer rows.Close()
	for rows.Next() {
		var day time.Time
		var note sql.Null[string]
		if err := rows.Scan(&day, &note); err != nil {
			log.Fatal(err)
		}
		fmt.Println(day.Month(), note.Valid)
	}
	if err := rows.Err(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// January true
	// February false
}

func ExampleSession_CreateView() {
	ctx := context.Background()
	session, err := firesteel.Open(firesteel.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()

	schema := arrow.NewSchema([]arrow.Field{{Name: "amount", Type: arrow.PrimitiveTypes.Int64}}, nil)
	batches := array.NewJSONReader(strings.NewReader(`{"amount": 40} {"amount": 2}`), schema)
	defer batches.Release()
	if err := session.CreateView(ctx, "sales", batches); err != nil {
		log.Fatal(err)
	}
	reader, err := session.Query(ctx, "select sum(amount) from sales")
	if err != nil {
		log.Fatal(err)
	}
	defer reader.Release()
	for reader.Next() {
		fmt.Println(reader.RecordBatch().Column(0))
	}
	// Output: [42]
}

func ExampleSession_Exec_timeout() {
	session, err := firesteel.Open(firesteel.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()

	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Millisecond)
	defer cancel()
	err = session.Exec(ctx, "select sum(hash(id)) from range(1000000000000)")
	fmt.Println(errors.Is(err, context.DeadlineExceeded))
	// Output: true
}

func ExampleError() {
	session, err := firesteel.Open(firesteel.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()

	err = session.Exec(context.Background(), "select 1 / 0")
	if failure, ok := errors.AsType[*firesteel.Error](err); ok {
		fmt.Println(failure.Condition, failure.SQLState)
	}
	// Output: DIVIDE_BY_ZERO 22012
}

func Example_losslessArrow() {
	ctx := context.Background()
	session, err := firesteel.Open(firesteel.Options{LosslessArrow: true})
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()

	// Three million hours are too many for Arrow's own interval.
	out, err := session.Query(ctx, "select make_interval(0, 1, 0, 2, 3000000) as span")
	if err != nil {
		log.Fatal(err)
	}
	defer out.Release()
	fmt.Println(out.Schema().Field(0).Type)

	if err := session.CreateView(ctx, "spans", out); err != nil {
		log.Fatal(err)
	}
	var span string
	if err := sql.OpenDB(session.Connector()).QueryRow("select span from spans").Scan(&span); err != nil {
		log.Fatal(err)
	}
	fmt.Println(span)
	// Output:
	// struct<months: int32, days: int32, microseconds: int64>
	// 1 months 2 days 3000000 hours
}

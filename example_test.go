package firesteel_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log"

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

// Command embedded lets the benchmarks time the Go API.
//
// Each line of its input is a JSON array of statements. It runs them, writes the
// last one's answer to answer.arrow, and prints a line of JSON with the time or the error.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"log"
	"os"
	"time"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/firesteel-sql/firesteel"
)

func main() {
	var options firesteel.Options
	flag.IntVar(&options.Threads, "threads", 0, "")
	flag.Int64Var(&options.MemoryLimit, "memory-limit", 0, "")
	flag.Parse()
	if err := serve(options); !errors.Is(err, io.EOF) {
		log.Fatal(err)
	}
}

func serve(options firesteel.Options) error {
	session, err := firesteel.Open(options)
	if err != nil {
		return err
	}
	requests, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var statements []string
		if err := requests.Decode(&statements); err != nil {
			return errors.Join(err, session.Close())
		}
		reply := map[string]any{}
		if spent, err := run(session, statements); err != nil {
			reply["error"] = err.Error()
		} else {
			reply["seconds"] = spent.Seconds()
		}
		if err := replies.Encode(reply); err != nil {
			return err
		}
	}
}

func run(session *firesteel.Session, statements []string) (time.Duration, error) {
	file, err := os.Create("answer.arrow")
	if err != nil {
		return 0, err
	}
	defer file.Close()
	ctx, start, last := context.Background(), time.Now(), len(statements)-1
	for _, statement := range statements[:last] {
		if err := session.Exec(ctx, statement); err != nil {
			return 0, err
		}
	}
	batches, err := session.Query(ctx, statements[last])
	if err != nil {
		return 0, err
	}
	defer batches.Release()
	writer := ipc.NewWriter(file, ipc.WithSchema(batches.Schema()))
	for batches.Next() {
		if err := writer.Write(batches.RecordBatch()); err != nil {
			return 0, err
		}
	}
	return time.Since(start), errors.Join(batches.Err(), writer.Close())
}

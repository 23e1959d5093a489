package main

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/session"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// sampleTables is a made-up shop. Remainders of squares spread its values unevenly.
var sampleTables = []struct{ name, query string }{
	{"customers", `
		select id as customer_id, 'Customer ' || id as name,
			case id * id % 11 when 0 then 'Brazil' when 1 then 'Canada' when 3 then 'India'
				when 4 then 'Japan' when 5 then 'Kenya' else 'Norway' end as country
		from range(1, 1001)`},
	{"orders", `
		select id as order_id, id * id % 7919 % 1000 + 1 as customer_id,
			date_add(date '2025-01-01', cast(id * id % 10007 % 365 as int)) as order_date,
			case when id % 23 = 0 then 'returned' when id % 7 = 0 then 'open' else 'delivered' end as status,
			cast((id * id % 49999 + 100) * 0.01 as decimal(10, 2)) as amount
		from range(1, 100001)`},
}

func sampleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sample DIR",
		Short: "Write sample Parquet tables, customers and orders, to try queries on",
		Args:  cobra.ExactArgs(1),
	}
	options := engineFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		engine, err := newEngine(*options)
		if err != nil {
			return err
		}
		ctx, s := untilSignal(), engine.NewSession()
		for _, table := range sampleTables {
			path := filepath.Join(args[0], table.name)
			if err := writeUnlessThere(ctx, s, table.query, path); err != nil {
				return orSignal(ctx, err)
			}
			fmt.Println(path)
		}
		return nil
	}
	return cmd
}

func writeUnlessThere(ctx context.Context, s *session.Session, query, path string) error {
	statement, err := s.Parse(query)
	if err != nil {
		return err
	}
	write := &ast.Write{Input: statement.(*ast.Query).Relation, Format: "parquet", Path: path, Mode: ast.Ignore}
	prepared, err := s.Prepare(ctx, write)
	if err != nil {
		return err
	}
	return prepared.Run(ctx, func(*vector.Batch) error { return nil })
}

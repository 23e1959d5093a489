package firesteel_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/firesteel-sql/firesteel"
)

// endless would take hours to finish.
const endless = "select id from range(1000000000000000)"

func open(t *testing.T) *firesteel.Session {
	t.Helper()
	session, err := firesteel.Open(firesteel.Options{Conf: map[string]string{"spark.sql.session.timeZone": "UTC"}})
	check(t, err)
	t.Cleanup(func() { session.Close() })
	return session
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func condition(err error) string {
	if failure, ok := errors.AsType[*firesteel.Error](err); ok {
		return failure.Condition
	}
	return fmt.Sprint(err)
}

func TestStoppingAQuery(t *testing.T) {
	for name, stop := range map[string]func(*firesteel.Session, *firesteel.Reader, context.CancelFunc){
		"cancel":  func(_ *firesteel.Session, _ *firesteel.Reader, cancel context.CancelFunc) { cancel() },
		"release": func(_ *firesteel.Session, r *firesteel.Reader, _ context.CancelFunc) { r.Release() },
		"close":   func(s *firesteel.Session, _ *firesteel.Reader, _ context.CancelFunc) { s.Close() },
	} {
		session := open(t)
		ctx, cancel := context.WithCancel(t.Context())
		reader, err := session.Query(ctx, endless)
		check(t, err)
		reader.Next()
		first := reader.RecordBatch()
		reader.Next()
		stop(session, reader, cancel)
		for reader.Next() {
		}
		if !errors.Is(reader.Err(), context.Canceled) || first.Column(0).ValueStr(1) != "1" {
			t.Errorf("%s: got %v, after a batch whose second row is %s", name, reader.Err(), first.Column(0).ValueStr(1))
		}
	}
}

func TestCloseStopsAScript(t *testing.T) {
	session := open(t)
	ended := make(chan error, 1)
	go func() {
		ended <- session.Exec(t.Context(), "begin create temp view begun as select 1; while true do select 1; end while; end")
	}()
	for session.Exec(t.Context(), "table begun") != nil && len(ended) == 0 {
	}
	check(t, session.Close())
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
	if err := sql.OpenDB(session.Connector()).Ping(); !errors.Is(err, firesteel.ErrClosed) {
		t.Error(err)
	}
}

func TestAnUnreadResultHoldsNoThread(t *testing.T) {
	session, err := firesteel.Open(firesteel.Options{Threads: 1})
	check(t, err)
	defer session.Close()
	for range 3 {
		_, err := session.Query(t.Context(), endless)
		check(t, err)
	}
	check(t, session.Exec(t.Context(), "select sum(id) from range(1000000)"))
}

func TestAnErrorAfterSomeRows(t *testing.T) {
	reader, err := open(t).Query(t.Context(), "select 1 / (id - 900000) from range(1000000)")
	if err == nil {
		defer reader.Release()
		for reader.Next() {
		}
		err = reader.Err()
	}
	if condition(err) != "DIVIDE_BY_ZERO" {
		t.Error(err)
	}
}

func TestSessionsAreIsolated(t *testing.T) {
	one := open(t)
	other := one.NewSession()
	for _, step := range []struct {
		session   *firesteel.Session
		sql, want string
	}{
		{one, "create temp view mine as select 1", "<nil>"},
		{one, "create temp view MINE as select 1", "TEMP_TABLE_OR_VIEW_ALREADY_EXISTS"},
		{other, "table mine", "TABLE_OR_VIEW_NOT_FOUND"},
		{one, "create global temp view ours as table mine", "<nil>"},
		{one, "set spark.sql.ansi.enabled=false", "<nil>"},
		{one, "select 1 / 0", "<nil>"},
		{other, "select 1 / 0", "DIVIDE_BY_ZERO"},
		{other, "drop view global_temp.ours", "<nil>"},
		{one, "drop view global_temp.ours", "TABLE_OR_VIEW_NOT_FOUND"},
		{one, "reset", "<nil>"},
		{one, "select 1 / 0", "DIVIDE_BY_ZERO"},
	} {
		if got := condition(step.session.Exec(t.Context(), step.sql)); got != step.want {
			t.Errorf("%s: got %s, want %s", step.sql, got, step.want)
		}
	}
	one.Close()
	if err := one.Exec(t.Context(), "select 1"); !errors.Is(err, firesteel.ErrClosed) {
		t.Error(err)
	}
}

func TestDriverValuesComeBack(t *testing.T) {
	db := sql.OpenDB(open(t).Connector())
	moment := time.Date(2020, 2, 29, 1, 2, 3, 4000, time.UTC)
	for _, c := range []struct {
		expression string
		arg        any
		want       string
	}{
		{"?", nil, "VOID <nil> <nil>"},
		{"?", true, "BOOLEAN bool true"},
		{"?", 7, "INT int64 7"},
		{"?", 1 << 40, "BIGINT int64 1099511627776"},
		{"?", new(uint8(7)), "BIGINT int64 7"},
		{"?", 1.5, "DOUBLE float64 1.5"},
		{"?", "' or 1=1 -- ${x}", "STRING string ' or 1=1 -- ${x}"},
		{"?", []byte{0, 255}, "BINARY []uint8 [0 255]"},
		{"?", moment, "TIMESTAMP time.Time 2020-02-29 01:02:03.000004 +0000 UTC"},
		{"cast(? as date)", moment, "DATE time.Time 2020-02-29 00:00:00 +0000 UTC"},
		{"cast(? as decimal(30,2))", "12345678901234567890.5", "DECIMAL string 12345678901234567890.50"},
		{"?", []int{1, 1 << 40}, "ARRAY<BIGINT> string [1,1099511627776]"},
		{"array_contains(?, 'b')", []string{"a", "b"}, "BOOLEAN bool true"},
		{"array_contains(?, 'b')", []string{}, "BOOLEAN bool false"},
		{"array(:n, null)", sql.Named("n", "a"), `ARRAY<STRING> string ["a",null]`},
	} {
		rows, err := db.Query("select "+c.expression, c.arg)
		check(t, err)
		columns, err := rows.ColumnTypes()
		check(t, err)
		var value any
		rows.Next()
		check(t, rows.Scan(&value))
		check(t, rows.Close())
		if got := fmt.Sprintf("%s %T %v", columns[0].DatabaseTypeName(), value, value); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestConnectionsShareViews(t *testing.T) {
	db, err := sql.Open("firesteel", "")
	check(t, err)
	defer db.Close()
	_, err = db.Exec("create temp view numbers as select id from range(20000)")
	check(t, err)
	statement, err := db.Prepare("select id from numbers limit ?")
	check(t, err)
	counts := make([]int, 4)
	var group sync.WaitGroup
	for i := range counts {
		group.Go(func() {
			rows, err := statement.Query(5000 * i)
			for err == nil && rows.Next() {
				counts[i]++
			}
		})
	}
	group.Wait()
	if !slices.Equal(counts, []int{0, 5000, 10000, 15000}) {
		t.Error(counts)
	}
}

func TestDriverRefusals(t *testing.T) {
	if _, err := sql.Open("firesteel", "threads=1"); err == nil {
		t.Error("a data source name was accepted")
	}
	db := sql.OpenDB(open(t).Connector())
	if _, err := db.Begin(); condition(err) != "NOT_IMPLEMENTED" {
		t.Error(err)
	}
	result, err := db.Exec("select 1")
	check(t, err)
	if _, err := result.RowsAffected(); condition(err) != "NOT_IMPLEMENTED" {
		t.Error(err)
	}
	if _, err := db.Exec("select ?", struct{}{}); !strings.Contains(condition(err), "argument 1") {
		t.Error(err)
	}
	if _, err := db.Exec("select ?"); condition(err) != "UNBOUND_SQL_PARAMETER" {
		t.Error(err)
	}
}

func BenchmarkSelectOne(b *testing.B) {
	session, err := firesteel.Open(firesteel.Options{})
	for err == nil && b.Loop() {
		err = session.Exec(b.Context(), "select 1")
	}
	if err != nil {
		b.Fatal(err)
	}
}

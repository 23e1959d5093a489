package cluster_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/cluster"
	"github.com/firesteel-sql/firesteel/internal/cluster/clustertest"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/distribute"
	"github.com/firesteel-sql/firesteel/internal/session"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/store/s3/s3test"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func runners() map[string]*clustertest.Runner {
	return map[string]*clustertest.Runner{
		"costly stages": {Has: distribute.Capacity{Slots: 2, TaskMemory: 1 << 30, BroadcastBytes: 1 << 28, StageTime: time.Second}},
		"broadcast":     {Has: distribute.Capacity{Slots: 3, TaskMemory: 1 << 30, BroadcastBytes: 1 << 28}},
		"shuffled":      {Has: distribute.Capacity{Slots: 5, TaskMemory: 1 << 30}, Twice: true},
	}
}

type user struct {
	*testing.T
	*session.Session
}

func newUser(t *testing.T, warehouse string, runner cluster.Runner) user {
	settings := map[string]string{conf.ClusterForceKey: "true", conf.TimeZoneKey: "Asia/Kolkata", "spark.sql.shuffle.partitions": "4"}
	s := must(session.NewEngine(session.Options{Threads: 1, Warehouse: warehouse, Cluster: runner, Conf: settings})).NewSession()
	t.Cleanup(s.Close)
	return user{t, s}
}

func (u user) runStatement(statement ast.Statement) (rows []string, err error) {
	prepared, err := u.Prepare(u.Context(), statement)
	if err != nil {
		return nil, err
	}
	err = prepared.Run(u.Context(), func(b *vector.Batch) error {
		for row := range b.Len {
			var cells []any
			for _, column := range b.Columns {
				cells = append(cells, column.Value(row))
			}
			rows = append(rows, strings.TrimSpace(fmt.Sprintln(cells...)))
		}
		return nil
	})
	return rows, err
}

// answer returns the rows of a query, a line each, or the condition of its error.
func (u user) answer(sql string) string {
	rows, err := u.runStatement(must(u.Parse(sql)))
	if err != nil {
		u.Log(err)
		return sqlerr.Of(err).Name
	}
	return strings.Join(rows, "\n")
}

func (u user) do(statements ...string) {
	u.Helper()
	for _, sql := range statements {
		if _, err := u.runStatement(must(u.Parse(sql))); err != nil {
			u.Fatal(sql, err)
		}
	}
}

func (u user) expect(sql, want string) {
	u.Helper()
	if got := u.answer(sql); got != want {
		u.Errorf("%s\n got: %.300q\nwant: %.300q", sql, got, want)
	}
}

func withTables(t *testing.T) (warehouse string) {
	warehouse = t.TempDir()
	newUser(t, warehouse, nil).do(
		`CREATE TABLE facts USING parquet AS SELECT id, nullif(id % 11, 10) AS k, md5(string(id)) AS text,
			named_struct('a', id, 'b', array(id, 1)) AS s FROM range(0, 2000, 1, 100)`,
		"CREATE TABLE dims USING json AS SELECT id AS k, 'n' || id AS name FROM range(0, 14, 1, 1) WHERE id != 7",
		"CREATE TABLE parts USING orc PARTITIONED BY (p) AS SELECT id, id % 4 AS p FROM range(100)")
	return warehouse
}

func TestQueriesGiveOneMachinesRows(t *testing.T) {
	warehouse := withTables(t)
	const cache = "CACHE TABLE kept AS SELECT id FROM facts WHERE k < 5"
	alone := newUser(t, warehouse, nil)
	alone.do(cache)
	queries := strings.Split(strings.TrimSpace(string(must(os.ReadFile("testdata/queries.sql")))), "\n")[1:]
	for name, runner := range runners() {
		t.Run(name, func(t *testing.T) {
			u := newUser(t, warehouse, runner)
			u.do(cache)
			for _, sql := range queries {
				want := alone.answer(sql)
				if plan := u.answer("EXPLAIN " + sql); !strings.Contains(plan, "Stage 1") {
					t.Errorf("%s has no stages:\n%s", sql, plan)
				}
				u.expect(sql, want)
			}
		})
	}
}

func TestAJoinsKeysFilterAnEarlierStage(t *testing.T) {
	u := newUser(t, withTables(t), runners()["broadcast"])
	plan := u.answer("EXPLAIN SELECT name, n FROM (SELECT id, count(*) AS n FROM range(1e6) GROUP BY id) JOIN dims ON id = k")
	if _, early, _ := strings.Cut(plan, "Partial aggregate"); !strings.Contains(early, "Semi join") {
		t.Errorf("no semi join lies under the partial aggregate:\n%s", plan)
	}
}

// absent is a cluster that must not be asked.
type absent struct{ cluster.Runner }

func (absent) Capacity(context.Context) (distribute.Capacity, error) {
	return distribute.Capacity{}, sqlerr.NotImplemented("the cluster")
}

func TestSmallQueriesStayHere(t *testing.T) {
	u := newUser(t, withTables(t), absent{})
	u.do("SET " + conf.ClusterForceKey + " = false")
	u.expect("SELECT count(DISTINCT text) FROM facts", "2000")
	u.expect("SELECT id FROM range(1e12) LIMIT 1", "0")
	u.expect("SELECT sum(id) FROM range(1e12)", "NOT_IMPLEMENTED")
	u.do("SET " + conf.ClusterMinBytesKey + " = 10k")
	u.expect("SELECT count(DISTINCT text) FROM facts", "NOT_IMPLEMENTED")
}

func TestTasksSpill(t *testing.T) {
	runner := &clustertest.Runner{Has: distribute.Capacity{Slots: 2, TaskMemory: 24 << 20}}
	u := newUser(t, t.TempDir(), runner)
	const sql = "SELECT count(DISTINCT repeat(md5(string(id)), 4)) FROM range(400000)"
	u.expect(sql, "400000")
	runner.SpillFolder = filepath.Join(t.TempDir(), "missing")
	u.expect(sql, "SPILL_FAILED")
}

func TestATaskThatSpillsRepeatsItself(t *testing.T) {
	u := newUser(t, t.TempDir(), &clustertest.Runner{Has: distribute.Capacity{Slots: 2, TaskMemory: 24 << 20}, Twice: true})
	u.expect(`SELECT count(DISTINCT text), max(p) FROM (SELECT text, spark_partition_id() AS p FROM (SELECT /*+ REPARTITION(3) */ text FROM (
		SELECT text, row_number() OVER (PARTITION BY id % 1000 ORDER BY text) AS n
		FROM (SELECT id, repeat(md5(string(id)), 8) AS text FROM range(150000))) WHERE n > 0))`, "150000 2")
}

func TestAJoinThatSpillsKeepsItsTasksPartitionsApart(t *testing.T) {
	u := newUser(t, t.TempDir(), &clustertest.Runner{Has: distribute.Capacity{Slots: 3, TaskMemory: 24 << 20, BroadcastBytes: 1 << 30}})
	u.expect(`SELECT count(DISTINCT n), count(text) FROM (SELECT monotonically_increasing_id() AS n, text FROM range(0, 900000, 1, 3) a
		JOIN (SELECT id * 3 AS k, repeat(md5(string(id)), 4) AS text FROM range(200000)) ON id = k)`, "200000 200000")
}

func TestALargeShuffleGivesAPartitionForEachTask(t *testing.T) {
	u := newUser(t, t.TempDir(), runners()["broadcast"])
	const rows = "SELECT id, array(id) AS wide FROM range(1000000)" // estimated at more than one partition
	u.expect(`SELECT count(DISTINCT n), max(p), max(size(wide)), max_by(id, n) FROM (
		SELECT *, monotonically_increasing_id() AS n, spark_partition_id() AS p FROM (`+rows+" ORDER BY id DESC, wide))", "1000000 2 1 0")
}

func (u user) write(sql string, write ast.Write) error {
	write.Input = must(u.Parse(sql)).(*ast.Query).Relation
	_, err := u.runStatement(&write)
	return err
}

// testWrites has each task run twice.
func testWrites(u user, root string) {
	const rows = "SELECT id, id % 3 AS p FROM range(0, 1000, 1, 7)"
	sum := "SELECT count(*), sum(id), count(DISTINCT input_file_name()) FROM parquet.`" + root + "/t`"
	write := ast.Write{Format: "parquet", Path: root + "/t", PartitionBy: []string{"p"}, Mode: ast.Append}
	must(0, u.write(rows, write))
	u.expect(sum, "1000 499500 21")
	write.Mode, write.Options = ast.Overwrite, map[string]string{"partitionOverwriteMode": "dynamic"}
	must(0, u.write("SELECT 5L AS id, 0 AS p", write))
	u.expect(sum, "667 332672 15")
	if err := u.write("SELECT id DIV (id - 900) AS id, 1 AS p FROM range(1000)", write); sqlerr.Of(err).Name != "DIVIDE_BY_ZERO" {
		u.Error(err)
	}
	u.expect(sum, "667 332672 15")

	segments := ast.Write{Format: "pinot", Path: root + "/segments", Mode: ast.Append, Options: map[string]string{"table": "t"}}
	must(0, u.write(rows, segments))
	u.expect("SELECT count(*), sum(id), count(DISTINCT input_file_name()) FROM pinot.`"+segments.Path+"`", "1000 499500 7")
}

func TestOneAttemptOfAWriteIsPublished(t *testing.T) {
	root := t.TempDir()
	testWrites(newUser(t, t.TempDir(), runners()["shuffled"]), root)
	if left := slices.Concat(must(filepath.Glob(root+"/.*")), must(filepath.Glob(root+"/*/.*"))); len(left) > 0 {
		t.Error("left behind:", left)
	}
}

func TestOneAttemptOfAWriteToS3IsPublished(t *testing.T) {
	_, address := s3test.Start(t)
	u := newUser(t, t.TempDir(), runners()["shuffled"])
	for key, value := range map[string]string{"endpoint": "http://" + address, "access.key": s3test.Key, "secret.key": s3test.Secret} {
		must(0, u.Conf.Set("fs.s3a."+key, value))
	}
	testWrites(u, "s3a://data")
}

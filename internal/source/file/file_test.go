package file

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

var (
	x = types.Field{Name: "x", Type: types.Int}
	p = types.Field{Name: "p", Type: types.String, Nullable: true}
)

// stage writes columns without committing them.
func stage(t *testing.T, spec WriteSpec, columns ...[]types.Value) (*Write, error) {
	spec.Format, spec.Settings = "parquet", conf.Default()
	if spec.Schema == nil {
		spec.Schema = types.Schema{x, p}[:len(columns)]
	}
	w, err := BeginWrite(t.Context(), spec)
	if w == nil {
		return nil, err
	}
	batch := &vector.Batch{Len: len(columns[0])}
	for i, column := range columns {
		batch.Columns = append(batch.Columns, vector.Of(spec.Schema[i].Type, column...))
	}
	sink, err := w.Open(0)
	check(t, err)
	check(t, sink.Write(batch))
	return w, sink.Close()
}

// save returns the condition that a write raises, if any.
func save(t *testing.T, spec WriteSpec, columns ...[]types.Value) string {
	w, err := stage(t, spec, columns...)
	if w != nil && err == nil {
		err = w.Commit()
	}
	if err != nil {
		return sqlerr.Of(err).Name
	}
	return ""
}

func ints(values ...int32) (column []types.Value) {
	for _, value := range values {
		column = append(column, value)
	}
	return column
}

func open(t *testing.T, path string, schema types.Schema, options map[string]string) (source.Table, error) {
	return Open(t.Context(), "Parquet", []string{path}, schema, options, conf.Default())
}

// load returns a table's schema and rows, or the condition that opening it raises.
func load(t *testing.T, path string, schema types.Schema, options map[string]string) string {
	table, err := open(t, path, schema, options)
	if err != nil {
		return sqlerr.Of(err).Name
	}
	return types.Struct(table.Schema()...).String() + scan(t, table)
}

func scan(t *testing.T, table source.Table, filters ...source.Filter) string {
	splits, err := table.Splits(t.Context(), filters)
	check(t, err)
	schema, columns := table.Schema(), make([]int, len(table.Schema()))
	for i := range columns {
		columns[i] = i
	}
	reader := table.NewReader(columns, 1)
	defer func() { check(t, reader.Close()) }()
	var text []byte
	for _, split := range splits {
		check(t, reader.Open(t.Context(), split))
		for n, err := reader.Next(); n > 0 || err != nil; n, err = reader.Next() {
			check(t, err)
			for i, field := range schema {
				v, err := reader.Column(i, nil)
				check(t, err)
				if text = append(text, " |"[min(i, 1)]); !v.IsNull(0) {
					text = cast.Printer(field.Type, cast.StyleCast, conf.Default())(text, v, 0)
				}
			}
		}
	}
	return string(text)
}

// tree lists the files and empty folders under root, without their random parts.
func tree(t *testing.T, root string) string {
	var names []string
	check(t, fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		if inside, _ := os.ReadDir(filepath.Join(root, name)); len(inside) == 0 && name != "." {
			names = append(names, regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f-]{27}`).ReplaceAllString(name, "ID"))
		}
		return err
	}))
	return strings.Join(names, " ")
}

// The types, rows and conditions are Spark's, for the same folders.
func TestListing(t *testing.T) {
	const typed = "i=007/d=1.5/e=1e3/t=2020-01-01 10%3A00%3A00/u=2020-1-1/n=__HIVE_DEFAULT_PARTITION__/b=99999999999999999999/f=1d/g=10%3A00%3A00/h=+5/f"
	for _, c := range []struct {
		files, path string
		schema      types.Schema
		options     map[string]string
		want        string
	}{
		{files: "a,b.txt,_c,.d,_e/f,sub/f", want: "struct<x:int> 0 1"},
		{files: "a1,b1,c1,a22", path: "{a,b}?", want: "struct<x:int> 0 1"},
		{files: "a,b.parquet", options: map[string]string{"pathGlobFilter": "*.parquet"}, want: "struct<x:int> 1"},
		{files: "a,p=1/s/f", options: map[string]string{"recursiveFileLookup": "TRUE"}, want: "struct<x:int> 0 1"},
		{files: "a", path: "b", want: "PATH_NOT_FOUND"},
		{files: "a", path: "b*", want: "PATH_NOT_FOUND"},
		{files: "sub/f", want: "UNABLE_TO_INFER_SCHEMA"},
		{files: "a", options: map[string]string{"modifiedAfter": "2020-01-01", "modifiedBefore": "2999-01-01T00:00:00"}, want: "struct<x:int> 0"},
		{files: "a", options: map[string]string{"modifiedAfter": "2999-01-01T00:00:00"}, want: "UNABLE_TO_INFER_SCHEMA"},
		{files: "a", options: map[string]string{"modifiedBefore": "2020-01-01T00:00:00"}, want: "UNABLE_TO_INFER_SCHEMA"},
		{files: "a", options: map[string]string{"modifiedAfter": "zz"}, want: "_LEGACY_ERROR_TEMP_1294"},
		{files: typed, want: "struct<x:int,i:int,d:double,e:decimal(4,0),t:timestamp,u:string,n:void,b:decimal(20,0),f:double,g:time(6),h:int>" +
			" 0|7|1.5|1000|2020-01-01 10:00:00|2020-1-1||99999999999999999999|1.0|10:00:00|5"},
		{files: "X=5/f", want: "struct<X:int> 5"},
		{files: "p=1/sub/f,f", want: "struct<x:int,p:int> 0|1"},
		{files: "p=1/f,p=1.5/f", want: "struct<x:int,p:double> 0|1.0 1|1.5"},
		{files: "p=1.5/f,p=3000000000/f", want: "struct<x:int,p:string> 0|1.5 1|3000000000"},
		{files: "p=1/f,p=2/f", path: "*", want: "struct<x:int> 0 1"},
		{files: "p=1/f,p=2/f", path: "p=2", options: map[string]string{"basePath": "."}, want: "struct<x:int,p:int> 1|2"},
		{files: "p=01/f", schema: types.Schema{p, {Name: "X", Type: types.Long}, {Name: "y", Type: types.Date}}, want: "struct<X:bigint,y:date,p:string> 0||01"},
		{files: "p=1/f,q=1/f", want: "CONFLICTING_PARTITION_COLUMN_NAMES"},
		{files: "a/p=1/f,b/p=2/f", want: "CONFLICTING_DIRECTORY_STRUCTURES"},
	} {
		root, scratch := t.TempDir(), t.TempDir()
		t.Chdir(root)
		for i, name := range strings.Split(c.files, ",") {
			save(t, WriteSpec{Path: scratch, Mode: ast.Overwrite}, ints(int32(i)))
			written, _ := filepath.Glob(scratch + "/part-*")
			check(t, os.MkdirAll(filepath.Dir(name), 0o777))
			check(t, os.Rename(written[0], name))
		}
		expect(t, load(t, "file://"+root+"/"+c.path, c.schema, c.options), c.want)
	}
}

func TestSaveModes(t *testing.T) {
	root := t.TempDir()
	path := root + "/new/out"
	expect(t, save(t, WriteSpec{Path: path}, ints()), "")
	expect(t, load(t, path, nil, nil), "struct<x:int>")
	table, err := open(t, path, nil, nil)
	check(t, err)
	for i, c := range []struct {
		mode            ast.SaveMode
		condition, rows string
	}{
		{ast.Append, "", " 0"},
		{ast.ErrorIfExists, "PATH_ALREADY_EXISTS", " 0"},
		{ast.Ignore, "", " 0"},
		{ast.Overwrite, "", " 3"},
	} {
		expect(t, save(t, WriteSpec{Path: path, Mode: c.mode}, ints(int32(i))), c.condition)
		expect(t, scan(t, table), c.rows)
	}
	expect(t, tree(t, root), "new/out/_SUCCESS new/out/part-00000-ID-c000.snappy.parquet")
	expect(t, save(t, WriteSpec{Mode: ast.Overwrite}, ints(1)), "INVALID_EMPTY_LOCATION")
}

func TestUnfinishedWritesChangeNothing(t *testing.T) {
	root := t.TempDir()
	save(t, WriteSpec{Path: root + "/out"}, ints(1))
	before := tree(t, root)
	for _, spec := range []WriteSpec{{Path: root + "/out", Mode: ast.Overwrite}, {Path: root + "/out", Mode: ast.Append}, {Path: root + "/a/b"}} {
		spec.Options = map[string]string{"maxRecordsPerFile": "1"}
		w, err := stage(t, spec, ints(2, 3))
		check(t, err)
		expect(t, load(t, root+"/*", nil, nil), "struct<x:int> 1")
		w.Abort()
		expect(t, tree(t, root), before)
	}
}

func TestPartitionedWrite(t *testing.T) {
	path := t.TempDir() + "/out"
	spec := WriteSpec{Path: path, PartitionBy: []string{"p"}, Options: map[string]string{"compression": "gzip"}}
	expect(t, save(t, spec, ints(1, 2, 3, 4), []types.Value{"a b:/é=", nil, "", "a b:/é="}), "")
	expect(t, tree(t, path), "_SUCCESS p=__HIVE_DEFAULT_PARTITION__/part-00000-ID.c000.gz.parquet p=a b%3A%2Fé%3D/part-00000-ID.c000.gz.parquet")
	table, err := open(t, path, nil, nil)
	check(t, err)
	expect(t, scan(t, table), " 2| 3| 1|a b:/é= 4|a b:/é=")
	expect(t, scan(t, table, source.Filter{Op: source.IsNull, Column: 1}), " 2| 3|")
	expect(t, scan(t, table, source.Filter{Op: source.Greater, Values: ints(3)}), " 1|a b:/é= 4|a b:/é=")
	stats, err := table.Statistics(t.Context())
	check(t, err)
	expect(t, fmt.Sprint(stats.Rows, stats.Columns[0].Min, stats.Columns[0].Max, stats.Columns[1].Distinct), "4 1 4 2")
}

func TestMergeSchema(t *testing.T) {
	root, merge := t.TempDir(), map[string]string{"mergeSchema": "true"}
	save(t, WriteSpec{Path: root + "/k=1"}, ints(1))
	save(t, WriteSpec{Path: root + "/k=2"}, ints(2), []types.Value{"b"})
	expect(t, load(t, root, nil, nil), "struct<x:int,k:int> 2|2 1|1")
	expect(t, load(t, root, nil, merge), "struct<x:int,p:string,k:int> 2|b|2 1||1")
	save(t, WriteSpec{Path: root + "/k=3", Schema: types.Schema{{Name: "p", Type: types.Int}}}, ints(3))
	expect(t, load(t, root, nil, merge), "CANNOT_MERGE_SCHEMAS")
}

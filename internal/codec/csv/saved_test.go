package csv_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/ast"
)

func TestFileAsItWasSaved(t *testing.T) {
	const clean = "struct<code:string,day:date,amount:double,paid:boolean> [[007 2026-03-31 1234.5 true] [120 2026-04-03 -2.0 false]]"
	const table = "code,day,amount,paid\n007,2026-03-31,1234.5,true\n120,2026-04-03,-2,false\n"
	many := "n\n" + strings.Repeat("1\n", 5000)
	for _, c := range []struct{ text, option, want string }{
		{table, "", clean},
		{"\ufeffSales;;;\r\n;;;\r\ncode;day;amount;paid\r\n007;31.03.2026;1.234,5;TRUE\r\n;;;\r\n120;03.04.2026;-2;False\r\n;;;\r\n", "", clean},
		{"Exported:,today\n\ncode , day, amount, paid,\n\"007\", 3/31/2026, \"1,234.5\", true,\n120, 4/3/2026, (2), false,", "", clean},
		{"sep=|\rcode|day|amount|paid\r007|31 Mar 2026|1234,5|true\r120|3 April 2026|\u22122|false\r", "", clean},
		{strings.ReplaceAll(table, ",", "\t"), "", clean},
		{table + "Total,,1232.5,\n", "", "Line 4: the last row"},
		{table + "Total,,1232.5,\n", "totalRow=drop", clean},
		{table + "1,2026-01-01\n", "", "Line 4: the row has 2 fields"},
		{table + "1,2026-01-01,1,\"true\n2,2026-01-01,1,true\n", "", "Line 4: a quote is never closed"},
		{"a,day\nx,03/04/2026\n", "", "`day`, such as '03/04/2026', can be read in two ways. Say which, as in FROM 'file.csv' WITH (dateFormat = 'd/M/yyyy')"},
		{"a,day\nx,03/04/2026\n", "dateFormat=d/M/yyyy", "struct<a:string,day:date> [[x 2026-04-03]]"},
		{"a;n\nx;1.234\n", "", "WITH (decimal = '.')"},
		{"a;n\nx;1.234\n", "decimal=,", "struct<a:string,n:int> [[x 1234]]"},
		{"a;n\n0,5;1.234\n", "", "struct<a:double,n:int> [[0.5 1234]]"},
		{"a,n\nx,1.234\n", "", "struct<a:string,n:double> [[x 1.234]]"},
		{"a,b\nx,1\nM\xfcller,2\n", "", "Line 3: the text is not UTF-8. Name its encoding"},
		{"a,b\nM\xfcller,2\n", "encoding=windows-1252", "struct<a:string,b:int> [[Müller 2]]"},
		{"1,2\n3,4\n", "", "Line 1: this would be the header"},
		{"1,2\n3,4\n", "header=false", "struct<_c0:int,_c1:int> [[1 2] [3 4]]"},
		{"region,2025\nnorth,1\n", "", "struct<region:string,2025:int> [[north 1]]"},
		{"phone,id\n+4930123,1234567890123456789012\n", "", "struct<phone:string,id:string>"},
		{"at\n31.03.2026 9:05\n01.04.2026\n", "", "struct<at:timestamp> [[2026-03-31 09:05:00] [2026-04-01 00:00:00]]"},
		{many + "3000000000\n", "splitBytes=999", "struct<n:bigint>"},
		{many + "1.5\n", "splitBytes=999", "struct<n:double>"},
		{many + "007\n", "splitBytes=999", "struct<n:string>"},
		{many + "n/a\n", "", "struct<n:string>"},
	} {
		options := map[string]string{}
		if name, value, ok := strings.Cut(c.option, "="); ok {
			options[name] = value
		}
		schema, rows, err := read(t, ast.FormatByName, save(t, "sales.CSV", c.text), recorded{Options: options})
		got := fmt.Sprint(schema, " ", rows)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%.200q with %q:\n got %.300s\nwant %s", c.text, c.option, got, c.want)
		}
	}
}

func TestFormatFromName(t *testing.T) {
	for name, c := range map[string][2]string{
		"lines.jsonl": {"{\"a\":1}\n{\"a\":2}\n", "struct<a:bigint> [[1] [2]]"},
		"array.json":  {"[\n {\"a\": 1},\n {\"a\": 2}\n]\n", "struct<a:bigint> [[1] [2]]"},
		"stream.json": {"{\n\"a\": 1}\n{\n\"a\": 2}\n", "set the option multiLine"},
		"notes.txt":   {"a,b\n", "struct<value:string> [[a,b]]"},
		"book.xlsx":   {"a,b\n", "UNKNOWN_FILE_EXTENSION"},
	} {
		schema, rows, err := read(t, ast.FormatByName, save(t, name, c[0]), recorded{})
		if got := fmt.Sprint(schema, " ", rows, err); !strings.Contains(got, c[1]) {
			t.Errorf("%s: got %s, want %s", name, got, c[1])
		}
	}
}

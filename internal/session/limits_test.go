package session_test

import (
	"fmt"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/session"
)

func TestComputedTextIsCharged(t *testing.T) {
	engine, err := session.NewEngine(session.Options{MemoryLimit: 16 << 20})
	if err != nil {
		t.Fatal(err)
	}
	s := engine.NewSession()
	for sql, want := range map[string]string{
		"select repeat('ab', 500000000)":                                                 "MEMORY_LIMIT_EXCEEDED",
		"select space(1000000000 + int(id)) from range(1)":                               "MEMORY_LIMIT_EXCEEDED",
		"select lpad('a', 1000000000 + int(id)) from range(1)":                           "MEMORY_LIMIT_EXCEEDED",
		"select max(concat(id, space(100000))) from range(2000)":                         "MEMORY_LIMIT_EXCEEDED",
		"select replace(space(40000 + int(id)), ' ', space(40000)) from range(1)":        "MEMORY_LIMIT_EXCEEDED",
		"select regexp_replace(space(40000 + int(id)), ' ', space(40000)) from range(1)": "MEMORY_LIMIT_EXCEEDED",
		"select id, space(1000000) s from range(2000) order by s || -id":                 "MEMORY_LIMIT_EXCEEDED",
		"select length(rpad('a', 100000 + int(id))) from range(3) limit 1":               "100000",
	} {
		if got := outcome(t, s, parse(t, s, sql)); got != want || engine.Memory.Used() != 0 {
			t.Errorf("%s: got %.30q, with %d bytes still reserved", sql, got, engine.Memory.Used())
		}
	}
}

func TestNestingDoesNotMultiply(t *testing.T) {
	s := newSession(t)
	for _, c := range []struct{ form, innermost, want string }{
		{"(%s between true and id >= 0)", "(id > 0)", "false|true"},
		{"nullif(%s, 1L)", "int(id)", "0|<nil>"},
		{"nanvl(%s, 2D)", "double(id)", "0|1"},
		{"string(%s like any ('true', '1'))", "string(id)", "false|true"},
		{"(select %s between true and true)", "true", "true|true"},
		{"(select max(id) from range(2) group by id having max(id) in (%s))", "nope", "UNRESOLVED_COLUMN.WITH_SUGGESTION"},
		{"case %s when 0 then 0 when 1 then 1 end", "id", "CASE_OPERAND_TOO_LARGE"},
	} {
		sql := c.innermost
		for range 60 {
			sql = fmt.Sprintf(c.form, sql)
		}
		if got := outcome(t, s, parse(t, s, "select "+sql+" from range(2)")); got != c.want {
			t.Errorf("%s: got %q, want %q", c.form, got, c.want)
		}
	}
}

package parser

import "testing"

func TestFinished(t *testing.T) {
	for script, want := range map[string]bool{
		"":                                true,
		"-- a comment":                    true,
		"select 1":                        false,
		"select 1; -- it's done":          true,
		"select 1; select 2":              false,
		"select 1 -- ;":                   false,
		"select ';":                       false,
		"select `a;":                      false,
		"select 1; /* ;":                  false,
		`select '\';';`:                   true,
		"begin select 1;":                 false,
		"begin begin select 1; end;":      false,
		"begin if x then end if; end;":    true,
		"select begin, end from periods;": true,
	} {
		if Finished(script) != want {
			t.Errorf("%q: want %v", script, want)
		}
	}
}

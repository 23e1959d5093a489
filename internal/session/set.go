package session

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/redact"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var settingSchema = types.Schema{{Name: "key", Type: types.String}, {Name: "value", Type: types.String}}

func (s *Session) prepareSet(set *ast.Set) *Prepared {
	return small("Set", settingSchema, func(context.Context) (rows [][]types.Value, err error) {
		if err := s.refuseVariable(set.Key); err != nil && set.Value != nil {
			return nil, err
		}
		rules := redact.By(s.Conf)
		switch {
		case set.Value != nil:
			return [][]types.Value{{set.Key, rules.Value(set.Key, *set.Value)}}, s.Conf.Set(strings.TrimPrefix(set.Key, "hivevar:"), *set.Value)
		case set.Key != "":
			value, ok := s.Conf.Get(set.Key)
			if !ok {
				return [][]types.Value{{set.Key, "<undefined>"}}, nil
			}
			return [][]types.Value{{set.Key, rules.Value(set.Key, value)}}, nil
		}
		all := s.Conf.All()
		for _, key := range slices.Sorted(maps.Keys(all)) {
			rows = append(rows, []types.Value{key, rules.Value(key, all[key])})
		}
		return rows, nil
	})
}

func (s *Session) prepareReset(reset *ast.Reset) *Prepared {
	return action("Reset", func(context.Context) error {
		if reset.Key == "" {
			s.Conf.Reset()
		} else {
			s.Conf.Unset(reset.Key)
		}
		return nil
	})
}

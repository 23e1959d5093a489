package function

import (
	"slices"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

const duplicateAssignment = "DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT."

var (
	errNamedTwice = sqlerr.Define(duplicateAssignment+"DOUBLE_NAMED_ARGUMENT_REFERENCE", "4274K", sqlerr.Analysis,
		"The call of <routineName> names the argument <parameterName> twice.")
	errNamedAndPositional = sqlerr.Define(duplicateAssignment+"BOTH_POSITIONAL_AND_NAMED", "4274K", sqlerr.Analysis,
		"The call of <routineName> gives <parameterName> both by position and by name.")
	errUnknownKeyword = sqlerr.Define("UNRECOGNIZED_PARAMETER_NAME", "4274K", sqlerr.Analysis,
		"<routineName> has no parameter <argumentName>. Did you mean one of the following? [<proposal>].")
	errMissingArgument = sqlerr.Define("REQUIRED_PARAMETER_NOT_FOUND", "4274K", sqlerr.Analysis,
		"The call of <routineName> lacks <parameterName>, the argument at index <index>.")
)

// Keyword lets a call give the parameter as name => value. A function names all
// its parameters or none. An optional one that a call skips gets its [Default],
// or else NULL.
func Keyword(name string, param any) Param {
	p := asParam(param)
	p.keyword = name
	return p
}

// Slot is a parameter that may be given by name.
type Slot struct {
	Name     string
	Optional bool
	Type     *types.Type // of Default
	Default  types.Value
}

// Slots returns the parameters of a function, or nil if they have no names.
func (r *Registry) Slots(name string) []Slot {
	var params []Param
	if f := r.scalars[name]; f != nil {
		all := f.overloads()
		params = slices.MaxFunc(all, func(a, b Overload) int { return len(a.Args) - len(b.Args) }).Args
	} else if f := r.aggregates[name]; f != nil {
		params = f.Args
	} else if f := r.generators[name]; f != nil {
		params = f.Args
	}
	var slots []Slot
	for _, p := range params {
		if p.keyword == "" {
			return nil
		}
		slot := Slot{Name: p.keyword, Optional: p.optional, Type: types.Null}
		if p.fallback != nil {
			slot.Type, slot.Default = p.fallback.Result, p.fallback.Value
		}
		slots = append(slots, slot)
	}
	return slots
}

// Arrange matches a call's arguments to slots. keywords holds each argument's
// name, or "" for a positional one. It returns the argument for each slot, or -1
// for none; positional arguments beyond the slots follow.
func Arrange(routine string, slots []Slot, keywords []string, sameName func(a, b string) bool) ([]int, error) {
	var positions []int
	for len(positions) < len(keywords) && keywords[len(positions)] == "" {
		positions = append(positions, len(positions))
	}
	positional := len(positions)
	if slots == nil && positional < len(keywords) {
		return nil, ErrNoKeywords.New("functionName", types.Quote(routine))
	}
	fail := func(c sqlerr.Condition, parameter string, more ...string) ([]int, error) {
		return nil, c.New(append(more, "routineName", types.Quote(routine), "parameterName", types.Quote(parameter))...)
	}
	if late := slices.Index(keywords[positional:], ""); late >= 0 {
		return fail(ErrLatePositional, keywords[positional+late-1])
	}
	for len(positions) < len(slots) {
		positions = append(positions, -1)
	}
	for i := positional; i < len(keywords); i++ {
		switch at := slices.IndexFunc(slots, func(s Slot) bool { return sameName(s.Name, keywords[i]) }); {
		case at < 0:
			return nil, unknownKeyword(routine, keywords[i], slots)
		case at < positional:
			return fail(errNamedAndPositional, keywords[i])
		case positions[at] >= 0:
			return fail(errNamedTwice, keywords[i])
		default:
			positions[at] = i
		}
	}
	for at, slot := range slots {
		if positions[at] < 0 && !slot.Optional {
			return fail(errMissingArgument, slot.Name, "index", strconv.Itoa(at))
		}
	}
	return positions, nil
}

func unknownKeyword(routine, keyword string, slots []Slot) error {
	names := make([]string, len(slots))
	for i, slot := range slots {
		names[i] = types.Quote(slot.Name)
	}
	return errUnknownKeyword.New("routineName", types.Quote(routine), "argumentName", types.Quote(keyword), "proposal", strings.Join(names, " "))
}

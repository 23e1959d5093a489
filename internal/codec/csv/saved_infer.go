package csv

import (
	"cmp"
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var errAmbiguous = sqlerr.Define("AMBIGUOUS_FILE_VALUES", "22018", sqlerr.Analysis,
	"The values of the column <columnName>, such as <value>, can be read in two ways. Say which, as in FROM 'file.csv' WITH (<first>) or WITH (<second>).")

// evidence is what some values of a column say of it.
type evidence struct {
	possible spelling // the ways in which all of them can be read
	example  string   // one with a point or a comma, or else any; "" if there is none

	fractional spelling // the ways in which some number is not whole
	long, time bool     // whether some number passes 32 bits, and some date has a time
	unusual    bool     // whether some number is spelled as Spark would not read it
}

func (e *evidence) add(other evidence) {
	e.possible &= other.possible
	e.fractional |= other.fractional
	e.long, e.time, e.unusual = e.long || other.long, e.time || other.time, e.unusual || other.unusual
	if e.example == "" || e.possible&numbers == numbers && !strings.ContainsAny(e.example, ".,") && strings.ContainsAny(other.example, ".,") {
		e.example = strings.Clone(other.example)
	}
}

// InferSchema reads every value. It also keeps how each column is spelled.
func (s *saved) InferSchema(files codec.Files) (types.Schema, error) {
	at := slices.IndexFunc(files.Layouts, func(l codec.Layout) bool { return len(l.(*savedLayout).names) > 0 })
	if at < 0 && slices.ContainsFunc(files.Layouts, func(l codec.Layout) bool { return l.(*savedLayout).Size > 0 }) {
		_, err := codec.MapBlocks(files, s.newExaminer) // to report what hid the header
		return nil, err
	} else if at < 0 {
		return nil, nil
	}
	first := files.Layouts[at].(*savedLayout)
	s.schema = s.schemaOf(first.names, slices.Repeat([]*types.Type{types.Null}, len(first.names)))
	blocks, err := codec.MapBlocks(files, s.newExaminer)
	if err != nil {
		return nil, err
	}
	columns := s.noEvidence()
	for _, block := range blocks {
		for j := range block {
			columns[j].add(block[j])
		}
	}
	var marks spelling // the decimal marks that some column is sure of
	for _, e := range columns {
		if mark := e.possible & numbers; mark != numbers {
			marks |= mark
		}
	}
	s.spellings = make([]spelling, len(columns))
	for j, e := range columns {
		if s.spellings[j], err = s.decide(e, s.schema[j].Name, marks, first.format.sep[0]); err != nil {
			return nil, err
		}
		s.schema[j].Type = typeSpelled(s.spellings[j], e)
		if s.spellings[j]&numbers != 0 && !e.unusual && (s.spellings[j] == pointNumber || !strings.Contains(e.example, ".") && e.fractional == 0) {
			s.spellings[j] = asSpark
		}
	}
	return s.schema, nil
}

func (s *saved) noEvidence() []evidence {
	possible := anySpelling &^ map[string]spelling{".": commaNumber, ",": pointNumber}[s.options.Get("decimal", "")]
	if !s.inferTypes && s.options.Get("inferSchema", "") != "" {
		possible = 0
	}
	return slices.Repeat([]evidence{{possible: possible}}, len(s.schema))
}

func (s *saved) newExaminer() codec.BlockVisitor[[]evidence] {
	var rows savedRows
	c := converter{Format: s.Format}
	return func(file store.File, l codec.Layout, block int) ([]evidence, error) {
		columns := s.noEvidence()
		err := cmp.Or(s.checkNames(file, l.(*savedLayout)), rows.open(s, file, l, block))
		defer rows.close()
		for c.window = &rows.window; err == nil; {
			if err = rows.next(vector.BatchRows); err != nil || len(rows.kept) == 0 {
				break
			}
			for j := range columns {
				if columns[j].possible != 0 {
					c.gather(j, rows.kept)
					s.examine(&c, &columns[j])
				}
			}
		}
		return columns, err
	}
}

// examine adds the gathered cells to the evidence.
func (s *saved) examine(c *converter, e *evidence) {
	for _, at := range c.cells {
		if at.length == 0 {
			continue
		}
		// Once a column's kind is known, most values add nothing.
		if e.possible == yearFirst {
			if _, _, time, ok := s.parseMoment(c.window.value(at), yearFirst); ok && (e.time || !time) {
				continue
			}
		} else if e.possible&^numbers == 0 {
			text := padded(c.window.text, at)
			sign := minus(text)
			n := at.length - sign
			x, scale, ok := quickFixed(text[sign:], n)
			whole := scale == 0 && text[at.length-1] != '.' && n <= 18 && (e.long || x < 1<<31)
			if ok && (text[sign] != '0' || n == 1 || text[sign+1] == '.') && (whole || scale > 0 && e.possible == pointNumber && e.fractional&pointNumber != 0) {
				continue
			}
		}
		if e.add(s.evidenceOf(c.window.value(at), e.possible)); e.possible == 0 {
			return
		}
	}
}

// decide picks one of the possible spellings, or 0 for text.
func (s *saved) decide(e evidence, name string, marks spelling, sep byte) (spelling, error) {
	ambiguous := func(first, second string) error {
		return errAmbiguous.New("columnName", types.Quote(name), "value", "'"+e.example+"'", "first", first, "second", second)
	}
	switch {
	case e.example == "":
		return 0, nil
	case e.possible&patterned != 0:
		return patterned, nil
	case e.possible == numbers && !strings.ContainsAny(e.example, ".,"):
		return pointNumber, nil
	case e.possible == numbers && (marks == pointNumber || marks == commaNumber):
		return marks, nil
	case e.possible == numbers && !e.unusual && sep != ';': // as any program writes 1.234
		return pointNumber, nil
	case e.possible == numbers:
		return 0, ambiguous("decimal = '.'", "decimal = ','")
	case e.possible == dayFirst|monthFirst:
		mark, option, clock := string(e.example[strings.IndexAny(e.example, "/-")]), "dateFormat", ""
		if e.time {
			option, clock = "timestampFormat", " H:mm[:ss]"
		}
		return 0, ambiguous(option+" = 'd"+mark+"M"+mark+"yyyy"+clock+"'", option+" = 'M"+mark+"d"+mark+"yyyy"+clock+"'")
	}
	return e.possible, nil
}

func typeSpelled(way spelling, e evidence) *types.Type {
	switch {
	case way == 0:
		return types.String
	case way == boolean:
		return types.Boolean
	case way&numbers == 0 && e.time:
		return types.Timestamp
	case way&numbers == 0:
		return types.Date
	case e.fractional&way != 0:
		return types.Double
	case e.long:
		return types.Long
	}
	return types.Int
}

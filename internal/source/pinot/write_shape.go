package pinot

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/codec/segment"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/pinot"
	"github.com/firesteel-sql/firesteel/internal/source/file"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// shape says how a write's rows become the columns of its segments.
type shape struct {
	spec    *segment.Spec
	inputs  []*types.Type
	sources []int // each column's position in the rows, or -1 for one that is all null

	schema  types.Schema
	options codec.Options
}

// newShape takes the columns from the table that is pushed to, or else from the rows and the options.
func newShape(write file.WriteSpec, options codec.Options, to *push) (s *shape, err error) {
	s = &shape{schema: write.Schema, options: options}
	if to != nil {
		err = s.fromTable(to.schema, to.config, write.Settings)
	} else {
		err = s.fromRows(write.Settings)
	}
	if err == nil {
		s.spec.Clean, err = options.Bool("cleanValues", false)
	}
	if err == nil {
		err = s.applyIndexOptions(to)
	}
	if err == nil {
		_, err = segment.NewBuilder(s.spec, s.inputs)
	}
	return s, err
}

func (s *shape) add(c segment.Column, source int) {
	input := types.Null
	if source >= 0 {
		input = s.schema[source].Type
	}
	s.spec.Columns, s.inputs, s.sources = append(s.spec.Columns, c), append(s.inputs, input), append(s.sources, source)
}

// arrange makes dst the columns of the segments, borrowed from the rows.
func (s *shape) arrange(dst, rows *vector.Batch) *vector.Batch {
	dst.Columns, dst.Len = dst.Columns[:0], rows.Len
	for _, source := range s.sources {
		if source < 0 {
			dst.Columns = append(dst.Columns, vector.NewConst(types.Null, nil, rows.Len))
		} else {
			dst.Columns = append(dst.Columns, rows.Columns[source])
		}
	}
	return dst
}

// column returns the column that an option names.
func (s *shape) column(option, name string) (*segment.Column, error) {
	at := slices.IndexFunc(s.spec.Columns, func(c segment.Column) bool { return s.spec.Settings.SameName(c.Name, name) })
	if at < 0 {
		return nil, codec.ErrOption.New("option", option, "value", name, "expected", "among the columns "+strings.Join(s.schema.Names(), ", "))
	}
	return &s.spec.Columns[at], nil
}

func (s *shape) count(option string, fallback int) (int, error) {
	text := s.options.Get(option, strconv.Itoa(fallback))
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n < 1 {
		return 0, codec.ErrOption.New("option", option, "value", text, "expected", "a positive whole number")
	}
	return int(n), nil
}

func (s *shape) fromRows(settings *conf.Settings) error {
	s.spec = &segment.Spec{Table: pinot.RawName(s.options.Get("table", "")), Settings: settings}
	maxLength, err := s.count("maxLength", pinot.DefaultMaxLength)
	if err != nil {
		return err
	}
	for i, field := range s.schema {
		c, err := segment.ColumnFor(field)
		if err != nil {
			return err
		}
		c.MaxLength = maxLength
		s.add(c, i)
	}
	return cmp.Or(s.declareTime(), s.declarePartitions())
}

func (s *shape) declareTime() error {
	name := s.options.Get("timeColumnName", "")
	if name == "" {
		return nil
	}
	c, err := s.column("timeColumnName", name)
	if err != nil {
		return err
	}
	kind := s.schema[slices.Index(s.schema.Names(), c.Name)].Type.Kind
	dated := kind == types.KindDate || c.Type == pinot.Timestamp
	var usual string
	if kind == types.KindDate {
		usual = "1:DAYS:EPOCH"
	} else if dated {
		usual = "TIMESTAMP"
	}
	c.Role, c.Format, s.spec.TimeColumn = pinot.DateTime, s.options.Get("timeFormat", usual), c.Name
	if c.Format == "" {
		return codec.ErrOption.New("option", "timeFormat", "value", "", "expected", "set for a time column of this type, such as to EPOCH|MILLISECONDS")
	}
	format, err := segment.ParseTimeFormat(c.Format)
	if err != nil {
		return err
	}
	c.Granularity = s.options.Get("timeGranularity", fmt.Sprintf("%d:%s", format.Size, format.Unit))
	if !segment.IsGranularity(c.Granularity) {
		return codec.ErrOption.New("option", "timeGranularity", "value", c.Granularity, "expected", "a size and a unit, such as 1:MILLISECONDS")
	}
	switch {
	case !dated:
	case format.Timestamp:
		c.Type = pinot.Timestamp
	case format.Pattern != "":
		c.Type = pinot.String
	case kind != types.KindDate || format.Unit != "DAYS":
		c.Type = pinot.Long
	}
	return nil
}

func (s *shape) declarePartitions() error {
	name := s.options.Get("partitionColumn", "")
	if name == "" {
		return nil
	}
	c, err := s.column("partitionColumn", name)
	if err != nil {
		return err
	}
	count, err := s.count("numPartitions", 0)
	c.Partitioning = &pinot.Partitioning{FunctionName: s.options.Get("partitionFunction", "Murmur"), NumPartitions: pinot.Number(count)}
	return err
}

func (s *shape) fromTable(schema *pinot.Schema, config *pinot.TableConfig, settings *conf.Settings) error {
	s.spec = segment.SpecFor(schema, config, settings)
	all := s.spec.Columns
	s.spec.Columns = nil
	for _, c := range all {
		source := slices.Index(s.schema.Names(), c.Name)
		if source < 0 {
			source = slices.IndexFunc(s.schema, func(f types.Field) bool { return s.spec.Settings.SameName(f.Name, c.Name) })
		}
		derived := c.Transform != "" || slices.ContainsFunc(config.Ingestion.TransformConfigs,
			func(t struct{ ColumnName, TransformFunction string }) bool { return t.ColumnName == c.Name })
		if c.NullVector = c.NullVector || source < 0; source < 0 && (derived || c.Name == s.spec.TimeColumn) {
			return errWriteRefused.New("what", "leave out "+types.Quote(c.Name)+", which is the table's time column or has a transform",
				"remedy", "Compute it with withColumn.")
		}
		s.add(c, source)
	}
	for i, field := range s.schema {
		if !slices.Contains(s.sources, i) {
			return errWriteRefused.New("what", "store "+types.Quote(field.Name)+", which is repeated or is not in the table's schema",
				"remedy", "Drop it, or add it to the schema.")
		}
	}
	return s.checkAgainstTable()
}

// checkAgainstTable refuses options that would describe the table otherwise than it is.
func (s *shape) checkAgainstTable() error {
	for _, option := range []string{"maxLength", "partitionColumn"} {
		if s.options.Get(option, "") != "" {
			return errWriteRefused.New("what", "take the option "+option+" with push", "remedy", "The table's schema and config decide it.")
		}
	}
	if name := s.options.Get("timeColumnName", s.spec.TimeColumn); !s.spec.Settings.SameName(name, s.spec.TimeColumn) {
		return codec.ErrOption.New("option", "timeColumnName", "value", name, "expected", "the table's, '"+s.spec.TimeColumn+"'")
	}
	if c, err := s.column("timeColumnName", s.spec.TimeColumn); err == nil {
		text := s.options.Get("timeFormat", c.Format)
		given, givenErr := segment.ParseTimeFormat(text)
		own, ownErr := segment.ParseTimeFormat(c.Format)
		if err := cmp.Or(givenErr, ownErr); err != nil {
			return err
		} else if given.Unit != own.Unit || given.Size != own.Size || given.Pattern != own.Pattern || given.Zone != own.Zone {
			return codec.ErrOption.New("option", "timeFormat", "value", text, "expected", "the table's, '"+c.Format+"'")
		}
	}
	return nil
}

// applyIndexOptions takes the options that list columns. Servers build and drop indexes
// to match the table's config, so with push an option can only repeat what that says.
func (s *shape) applyIndexOptions(to *push) error {
	for _, option := range []string{"noDictionaryColumns", "invertedIndexColumns", "bloomFilterColumns", "rangeIndexColumns"} {
		for name := range strings.FieldsFuncSeq(s.options.Get(option, ""), func(r rune) bool { return r == ',' || r == ' ' }) {
			c, err := s.column(option, name)
			switch {
			case err != nil:
				return err
			case to != nil && configured(to.config, option, c):
			case to == nil && option == "noDictionaryColumns":
				c.Raw = true
			case to == nil && option == "invertedIndexColumns":
				if c.Inverted = true; c.Raw {
					return errWriteRefused.New("what", "give "+types.Quote(c.Name)+" an inverted index without a dictionary", "remedy", "Take it out of one of the options.")
				}
			default:
				return errWriteRefused.New("what", "apply the option "+option+" to "+types.Quote(c.Name),
					"remedy", "List the column in tableIndexConfig."+option+" of the table's config instead: servers apply that when they load a segment.")
			}
		}
	}
	return nil
}

// configured reports whether a table's config asks for what an option does.
func configured(config *pinot.TableConfig, option string, c *segment.Column) bool {
	listed, index := config.Index.InvertedIndexColumns, "inverted"
	switch option {
	case "noDictionaryColumns":
		return c.Raw
	case "bloomFilterColumns":
		listed, index = config.Index.BloomFilterColumns, "bloom"
	case "rangeIndexColumns":
		listed, index = config.Index.RangeIndexColumns, "range"
	}
	return slices.Contains(listed, c.Name) || slices.ContainsFunc(config.Fields, func(f pinot.FieldConfig) bool {
		return f.Name == c.Name && (f.Indexes[index] != nil || slices.Contains(f.IndexTypes, strings.ToUpper(index)))
	})
}

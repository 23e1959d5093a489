package file

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/decimal"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// nullFolder is the value in the name of a folder whose partition value is null or empty.
const nullFolder = "__HIVE_DEFAULT_PARTITION__"

var (
	errPartitionNames = sqlerr.Define("CONFLICTING_PARTITION_COLUMN_NAMES", "KD009", sqlerr.Runtime,
		"The partition folders name different columns: <distinctPartColLists>. See <suspiciousPaths>.")
	errPartitionBases = sqlerr.Define("CONFLICTING_DIRECTORY_STRUCTURES", "KD009", sqlerr.Runtime,
		"Partition folders lie under several roots: <discoveredBasePaths>. Set the option basePath to the table's root, or read each root alone.")
	errPartitionEmpty = sqlerr.Define("EMPTY_PARTITION_COLUMN_NAME_OR_VALUE", "KD009", sqlerr.Analysis,
		"The partition folder <path> lacks a column's name or value.")
	errPartitionValue = sqlerr.Define("INVALID_PARTITION_VALUE", "42846", sqlerr.Runtime,
		"Cannot read <value> as <dataType> for the partition column <columnName>.")
)

// partitionPath is what the folders above a file say.
type partitionPath struct {
	base         string // the folder above them
	names, texts []string
}

// parsePartitionPath reads name=value folders upwards, from the first that it meets.
func parsePartitionPath(folder, root string) (partitionPath, error) {
	var p partitionPath
	for ; folder != root && folder != path.Dir(folder); folder = path.Dir(folder) {
		name, text, ok := strings.Cut(path.Base(folder), "=")
		switch {
		case ok && (name == "" || text == ""):
			return p, errPartitionEmpty.New("path", folder)
		case ok:
			p.names, p.texts = slices.Insert(p.names, 0, unescape(name)), slices.Insert(p.texts, 0, unescape(text))
		case p.names != nil:
			p.base = folder
			return p, nil
		}
	}
	p.base = folder
	return p, nil
}

// partitioned returns the files that belong to the table, the names of its
// partition columns, and each column's text for each file. As in Spark, files
// outside partition folders are left out if there are any, and files in plain
// subfolders if there are none.
func partitioned(files []dataFile, basePath string, roots map[string]string) (kept []dataFile, names []string, texts [][]string, err error) {
	var first, current partitionPath
	var last string
	for _, file := range files {
		if folder := path.Dir(file.Path); folder != last {
			root := file.root
			if basePath != "" {
				root = basePath
			}
			if roots == nil {
				current, err = parsePartitionPath(folder, root)
			} else if current = (partitionPath{}); folder == root {
				current, err = parsePartitionPath("/"+roots[root], "/")
			}
			if err != nil {
				return nil, nil, nil, err
			}
			last = folder
		}
		switch {
		case current.names == nil:
			continue
		case first.names == nil:
			first, texts = current, make([][]string, len(current.names))
		case current.base != first.base:
			return nil, nil, nil, errPartitionBases.New("discoveredBasePaths", first.base+", "+current.base)
		case !slices.EqualFunc(current.names, first.names, strings.EqualFold):
			return nil, nil, nil, errPartitionNames.New("distinctPartColLists", fmt.Sprint(first.names, current.names),
				"suspiciousPaths", path.Dir(kept[0].Path)+", "+last)
		}
		kept = append(kept, file)
		for i, text := range current.texts {
			texts[i] = append(texts[i], text)
		}
	}
	if first.names == nil {
		kept = slices.DeleteFunc(files, func(file dataFile) bool { return path.Dir(file.Path) != file.root })
	}
	return kept, first.names, texts, nil
}

var escapePattern = regexp.MustCompile(`%[0-9a-fA-F]{2}`)

// unescape takes each escape as one character, not one byte, as Hive does.
func unescape(text string) string {
	return escapePattern.ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseUint(escape[1:], 16, 8)
		return string(rune(code))
	})
}

func appendEscaped(dst, text []byte) []byte {
	for _, c := range text {
		if c < ' ' || strings.IndexByte("\"#%'*/:=?\\\x7f{[]^", c) >= 0 {
			dst = fmt.Appendf(dst, "%%%02X", c)
		} else {
			dst = append(dst, c)
		}
	}
	return dst
}

var (
	doublePattern    = regexp.MustCompile(`^[+-]?(NaN|Infinity|(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?[dDfF]?)$`)
	datePattern      = regexp.MustCompile(`^\d{4}-\d\d-\d\d$`)
	timePattern      = regexp.MustCompile(`^\d\d:\d\d:\d\d(\.\d{1,6})?$`)
	timestampPattern = regexp.MustCompile(`^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d)?$`)
)

// inferType returns the narrowest type that holds every partition value.
func inferType(texts []string) *types.Type {
	t := types.Null
	for _, text := range slices.Compact(slices.Clone(texts)) {
		t = widerPartitionType(t, textType(text))
	}
	return t
}

func textType(text string) *types.Type {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && n == int64(int32(n)) {
		return types.Int
	} else if err == nil {
		return types.Long
	}
	if doublePattern.MatchString(text) {
		if _, precision, scale, ok := decimal.Parse(text); ok && scale == 0 {
			return types.Decimal(precision, 0)
		}
		return types.Double
	}
	_, isDate := datetime.ParseDate(text)
	_, isTime := datetime.ParseTime(text)
	_, isTimestamp := datetime.ParseTimestampNTZ(text)
	switch {
	case text == nullFolder:
		return types.Null
	case isDate && datePattern.MatchString(text):
		return types.Date
	case isTimestamp && timestampPattern.MatchString(text):
		return types.Timestamp
	case isTime && timePattern.MatchString(text):
		return types.Time(6)
	}
	return types.String
}

func widerPartitionType(a, b *types.Type) *types.Type {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch {
	case a.IsNumeric() && b.Kind == types.KindDecimal:
		digits := map[types.Kind]int{types.KindInt: 10, types.KindLong: 20}[a.Kind]
		return types.Decimal(max(digits, a.Precision, b.Precision), 0)
	case a.Kind == types.KindNull, a.Kind == b.Kind, a.Kind == types.KindInt && b.IsNumeric(),
		a.Kind == types.KindDate && b.Kind == types.KindTimestamp:
		return b
	}
	return types.String
}

// partitionValues reads the texts as values of a column.
func partitionValues(texts []string, column types.Field, settings *conf.Settings) ([]types.Value, error) {
	in := vector.New(types.String, len(texts))
	for i, text := range texts {
		if in.SetString(i, text); text == nullFolder {
			in.SetNull(i)
		}
	}
	out := in
	if kind := column.Type.Kind; kind == types.KindNull {
		out = vector.New(types.Null, len(texts))
	} else if kind != types.KindString {
		if !coerce.CanCast(types.String, column.Type, plan.Try) {
			return nil, ErrPartitionType.New("type", types.QuoteType(column.Type))
		}
		kernel, err := cast.Kernel(coerce.Cast(plan.Null(types.String), column.Type, plan.Try, settings, sqlerr.Span{}))
		if out = new(vector.Vector); err == nil {
			err = kernel(out, &vector.Batch{Columns: []*vector.Vector{in}, Len: len(texts)})
		}
		if err != nil {
			return nil, err
		}
	}
	values := make([]types.Value, len(texts))
	for i, text := range texts {
		if values[i] = out.Value(i); values[i] == nil && text != nullFolder {
			return nil, errPartitionValue.New("value", "'"+text+"'", "dataType", types.QuoteType(column.Type),
				"columnName", types.Quote(column.Name))
		}
	}
	return values, nil
}

// The conditions of columns that cannot partition a table.
var (
	ErrAllPartitions = sqlerr.Define("ALL_PARTITION_COLUMNS_NOT_ALLOWED", "KD005", sqlerr.Analysis,
		"Cannot use all columns for partition columns.")
	ErrPartitionType = sqlerr.Define("INVALID_PARTITION_COLUMN_DATA_TYPE", "0A000", sqlerr.Analysis,
		"Cannot use <type> for a partition column.")
)
